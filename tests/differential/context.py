"""What is known at the point where a program is being written.

Invariant: every program ends soon. Each loop has a known trip count, and each function a known
cost, so nothing is written that the budget cannot pay for. That also rules out unplanned recursion.
"""

import random
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypeVar

from kinds import INT, Type

T = TypeVar("T")

VALUE_COST = 40  # The most that a function used as a value may cost.


class Variable(NamedTuple):
    name: str
    type: Type
    is_writable: bool = True
    is_inout: bool = False
    below: int = 0  # If not 0, it is a counter that stays in [0, below).


@dataclass
class Function:
    name: str
    parameters: list[Variable]
    results: list[Type]
    receiver: Type | None = None
    is_recursive: bool = False  # Then its first parameter is the depth that is left.
    cost: int = 1


@dataclass
class Frame:
    """The function being written."""

    results: Sequence[Type] | None  # None at the top level.
    budget: int
    is_driver: bool = False  # It has the main loop, which an early return would keep cold.
    spent: int = 0
    trips: int = 1  # How often the current statement may run for each call.
    loops: int = 0
    variables: list[Variable] = field(default_factory=list)


class Context:
    def __init__(self, seed: int):
        self.random = random.Random(seed).random
        self.is_hot = self.chance(0.15)
        self.has_hot_loop = self.is_hot
        self.trips = 1600 if self.is_hot else 3  # Of the main loop.
        self.risk = 0.04 if self.chance(0.3) else 0.0  # That an operation is left unguarded.
        self.types: list[Type] = [INT]
        self.primitives: list[Type] = [INT]
        self.functions: list[Function] = []
        self.classes: list[str] = []
        self.needs: set[str] = set()  # Of the prelude.
        self.frame = Frame(None, 0)
        self.names = 0

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def between(self, low: int, high: int) -> int:
        return low + int(self.random() * (high - low + 1))

    def pick(self, options: Sequence[T]) -> T:
        return options[int(self.random() * len(options))]

    def some(self, options: Sequence[T], probability: float) -> list[T]:
        return [each for each in options if self.random() < probability]

    def is_reckless(self) -> bool:
        return self.random() < self.risk

    def late(self) -> int:
        """An iteration of the main loop by which hot code has been compiled."""
        return self.trips - 1 - self.between(0, self.trips // 20)

    def fresh(self, prefix: str) -> str:
        self.names += 1
        return f"{prefix}{self.names}"

    def helper(self, name: str) -> str:
        self.needs.add(name.partition("::")[0])
        return name

    def affords(self, cost: int) -> bool:
        return self.frame.spent + cost * self.frame.trips <= self.frame.budget

    def spend(self, cost: int) -> None:
        self.frame.spent += cost * self.frame.trips

    @contextmanager
    def scope(self, *variables: Variable, trips: int = 0) -> Iterator[None]:
        """A block, which with `trips` is the body of a loop."""
        frame = self.frame
        outer = replace(frame)
        frame.variables = [*frame.variables, *variables]
        if trips:
            frame.trips *= trips
            frame.loops += 1
        yield
        frame.variables, frame.trips, frame.loops = outer.variables, outer.trips, outer.loops

    @contextmanager
    def inside(self, parameters: Sequence[Variable], results: Sequence[Type],
               budget: int) -> Iterator[Frame]:
        """The body of a function, which sees the variables around it that it may capture."""
        outer = self.frame
        seen = [each for each in outer.variables if not each.is_inout]
        self.frame = Frame(results, budget, variables=[*seen, *parameters])
        yield self.frame
        self.frame = outer
