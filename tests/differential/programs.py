"""Writes a whole program from a seed: types, globals, functions, classes and a main loop."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from context import Frame, Function, Variable
from generic_expressions import CASES
from generic_statements import GenericStatements
from kinds import (DYNS, INT, INT64, PRIMITIVES, RESULT, STR, Shape, Type, array_of, function_of,
                   list_of, map_of, optional_of)
from prelude import PRELUDE
from statements import LONG_ARRAY, Lines, braces, declared

BASE_MEMBERS = ["var next: Base",
                "init(first: int) -> nthg { self.f0 = first }",
                "fun nullIf(is_due: bool) -> Base { return is_due ? null : self }"]


class Program(NamedTuple):
    source: str
    is_hot: bool  # Its main loop runs long enough to be compiled without --jit-eager.
    has_hot_loop: bool  # Some loop would, if it were reached.


def spelled(results: list[Type]) -> str:
    return ", ".join(each.name for each in results) or "nthg"


def record_body(types: list[str]) -> str:
    return f"{{ {', '.join(f'f{i}: {name}' for i, name in enumerate(types))} }}"


def variant_body(types: list[str]) -> str:
    return " | ".join(name + (f"({', '.join(f'f{i}: {types[i]}' for i in fields)})" * bool(fields))
                      for name, fields in CASES.items())


class Writer(GenericStatements):
    def __init__(self, seed: int):
        super().__init__(seed)
        self.budget = 60 if self.is_hot else 600  # For one iteration of the main loop.
        self.primitives += [INT, *self.some(PRIMITIVES, self.pick([0.1, 0.25, 0.5]))]
        self.types = list(self.primitives)
        self.instance: Type | None = None
        self.members: dict[str, Lines] = {}

    def write(self) -> Program:
        if self.chance(0.06):
            self.needs |= {"sys", "task"}
        lines = [*self.choose_types(), "var trace: int64 = 0", "var iteration: int = 0"]
        self.frame.variables.append(Variable("iteration", INT, is_writable=False))
        for kind in [*dict.fromkeys(self.types), *self.some(self.primitives, 0.3)]:
            if kind.shape is not Shape.PRIMITIVE or self.chance(0.6):
                lines += self.declare(kind)
        for _ in range(self.between(0, 3)):
            lines += self.function()
        if self.chance(self.variety * 2):
            lines += self.fallible_function()
        lines += self.class_declarations()
        lines += self.main()
        prelude = [line for name, line in PRELUDE.items() if name in self.needs]
        source = "\n".join([*prelude, *self.local_types, *lines, ""])
        return Program(source, self.is_hot, self.has_hot_loop)

    def choose_types(self) -> Lines:
        lines = []
        elements = list(self.primitives)
        if self.chance(self.variety * 3):
            parts = [self.pick(self.primitives) for _ in range(3)]
            elements.append(Type("Choice", Shape.VARIANT, parts))
            lines += self.type_declaration("Choice", parts, variant_body)
        if self.chance(self.variety * 3):
            elements.append(optional_of(self.pick([each for each in elements if each not in DYNS])))
        self.types = list(elements)
        if self.chance(0.25):
            record = Type("Record", Shape.RECORD, self.fields(elements))
            lines += self.type_declaration("Record", record.parts, record_body)
            elements += [record] * 3
            self.types.append(record)
        if self.chance(0.3):
            self.classes = ["Base", "Left", "Right"]
            self.members = {name: [] for name in self.classes}
            fields = self.fields([each for each in elements if each.shape is not Shape.RECORD])
            self.instance = Type("Base", Shape.INSTANCE, [INT, *fields])
            elements += [self.instance] * 2
            self.types += [self.instance] * 2
        for _ in range(self.between(0, 2)):
            self.types += self.container(self.pick(elements))
        return lines

    def type_declaration(self, name: str, parts: Sequence[Type],
                         body: Callable[[list[str]], str]) -> Lines:
        """A plain type, or an alias of a generic one."""
        names = [each.name for each in parts]
        if not self.chance(self.variety * 2):
            return [f"type {name} = {body(names)}"]
        parameters = [f"T{i}" for i in range(len(parts))]
        return [f"type Any{name}<{', '.join(parameters)}> = {body(parameters)}",
                f"type {name} = Any{name}<{', '.join(names)}>"]

    def fields(self, kinds: list[Type]) -> list[Type]:
        fields = [self.pick(kinds) for _ in range(self.between(1, 3))]
        if self.chance(0.25):
            fields.append(array_of(self.pick(kinds), 4))
            self.types.append(fields[-1])
        return fields

    def container(self, element: Type) -> list[Type]:
        roll = self.random()
        if roll < 0.3:
            return [array_of(element, self.pick([2, 3, 4, 5, 8, LONG_ARRAY]))]
        if roll < 0.42:
            row = array_of(element, self.between(2, 4))
            return [row, array_of(row, self.between(2, 4))]
        if roll < 0.62:
            return [list_of(element)]
        if roll < 0.67:
            row = list_of(element)
            return [row, list_of(row)]
        if roll < 0.8:
            return [map_of(self.pick([INT, INT64, STR]), self.pick(self.primitives))]
        parameters = [self.pick(self.primitives) for _ in range(self.between(0, 2))]
        return [function_of(parameters, self.pick(self.primitives))]

    def signature(self) -> Function:
        values = [each for each in self.types if each.shape is Shape.FUNCTION]
        if values and self.chance(0.4):
            parameters = [Variable(self.fresh("p"), each) for each in values[0].parts]
            return Function(self.fresh("call"), parameters, [values[0].other])
        count = self.between(7, 14) if self.chance(0.1) else self.between(0, 3)
        parameters = [Variable(self.fresh("p"), self.pick(self.types), is_inout=self.chance(0.25))
                      for _ in range(count)]
        results = [self.pick(self.types) for _ in range(self.pick([0, 1, 1, 1, 1, 2, 3]))]
        return Function(self.fresh("call"), parameters, results)

    def function(self) -> Lines:
        function = self.signature()
        lines = []
        if self.instance and self.chance(0.6):
            function.receiver = self.instance
            for name in ["Base", *self.some(self.classes[1:], 0.6)]:
                self.members[name] += self.definition(function)
        else:
            if self.chance(0.2):
                function.is_recursive = True
                function.parameters.insert(0, Variable("depth", INT, is_writable=False, below=4))
            lines = self.definition(function)
        self.functions.append(function)
        return lines

    def fallible_function(self) -> Lines:
        function = self.signature()
        function.results = [self.pick(self.primitives), RESULT]
        lines = self.definition(function)
        self.fallible.append(function)
        return lines

    def definition(self, function: Function) -> Lines:
        known = len(self.frame.variables)
        seen = list(function.parameters)
        if function.receiver:
            seen.append(Variable("self", function.receiver, is_writable=False))
            seen += [Variable(f"f{i}", each) for i, each in enumerate(function.receiver.parts)]
        with self.inside(seen, function.results, self.budget // 4) as frame:
            body = self.statements(self.between(0, 3))
            if function.is_recursive:
                body += self.recursion(function)
            body += [*self.observe_since(known), self.finish()]
        function.cost = max(function.cost, (frame.spent + 2) * (4 if function.is_recursive else 1))
        parameters = ", ".join(map(declared, function.parameters))
        return braces(f"fun {function.name}({parameters}) -> {spelled(function.results)}", body)

    def recursion(self, function: Function) -> Lines:
        arguments = self.arguments(function.parameters[1:], 1)
        if arguments is None:
            return []
        call = f"{function.name}({', '.join(['depth - 1', *arguments])})"
        if len(function.results) == 1:
            if function.results[0] in (INT, INT64):
                call = self.pick([call, self.arithmetic(function.results[0], call,
                                                        self.value(INT, 0))])
            call = f"return {call}"
        return braces("if depth > 0", [call])

    def class_declarations(self) -> Lines:
        if not self.instance:
            return []
        outer, self.frame = self.frame, Frame(None, 0)
        fields = [f"var f{i}: {each.name} = {self.literal(each, -2)}"
                  for i, each in enumerate(self.instance.parts)]
        self.frame = outer
        parent = self.pick(["Base", "Left"])
        return [*braces("class Base", [*fields, *BASE_MEMBERS, *self.members["Base"]]),
                *braces("class Left extends Base", self.members["Left"]),
                *braces(f"class Right extends {parent}", self.members["Right"])]

    def main(self) -> Lines:
        lines = []
        if "task" in self.needs:
            lines += ["var other := task::start(side)", *self.driver("side", "step", [])]
        if self.chance(0.35):
            self.frame.budget = self.budget
            lines += self.main_loop("iteration")
        else:
            results = [Variable(self.fresh("v"), self.pick(self.types))
                       for _ in range(self.between(0, 2))]
            lines += self.driver("run", "iteration", [each.type for each in results])
            lines.append(self.receive(results, "run()"))
        if "task" in self.needs:
            lines.append("println(other.join().message)")
            if self.chance(0.5):  # Any use of a timeout makes the whole program poll.
                lines.append("task::timeout(600000, fun() {})")
        return [*lines, *self.print_since(0), "println(trace)"]

    def driver(self, name: str, counter: str, results: list[Type]) -> Lines:
        known = len(self.frame.variables)
        with self.inside([], results, self.budget) as frame:
            frame.is_driver = True
            return braces(f"fun {name}() -> {spelled(results)}",
                          [*self.main_loop(counter), *self.print_since(known), self.finish()])

    def main_loop(self, counter: str) -> Lines:
        locals_count = self.between(12, 20) if self.chance(0.1) else self.between(0, 4)
        lines = [line for _ in range(locals_count) for line in self.declare()]
        known = len(self.frame.variables)
        with self.scope():
            body = self.statements(self.between(2, 5) + locals_count // 3)
            body += [*self.invoke(), *self.pause(), *self.observe_since(known)]
            if self.chance(0.15):
                way_out = self.finish() if self.frame.is_driver else "break"
                body.append(f"if iteration == {self.late()} {{ {way_out} }}")
            body += [line for each in self.some(self.frame.variables[:known], 0.2)
                     for line in self.observe(each)]
        if counter == "iteration" and self.chance(0.5):
            return lines + braces(f"while iteration < {self.trips}", [*body, "iteration += 1"])
        start = ["iteration = step"] if counter == "iteration" else []
        return lines + braces(f"for var step: int = 0 to {self.trips - 1}", start + body)

    def print_since(self, known: int) -> Lines:
        lines = []
        for name, kind, *_ in self.frame.variables[known:]:
            if kind.shape is Shape.INSTANCE:
                lines += [f"println({name}.f{i})" for i in range(len(kind.parts))]
            elif kind.shape is not Shape.FUNCTION:
                lines.append(f"println({name})")
        return lines


def generate(seed: int) -> Program:
    return Writer(seed).write()
