"""Writes an expression that fits a given type.

Invariant: lists are never empty, only `next` is ever null, and stored strings stay short. So an
expression fails only where `is_reckless` let it, where a call changed what it had checked, or where
it divides or negates the least integer.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable

from context import VALUE_COST, Context, Function, Variable
from kinds import (ANYTHING, BOOL, CHAR, DECI, DECI32, DYNS, INT, INT8, INT64, INTEGERS, NUMBER,
                   NUMBERS, STR, DYN_INTEGER, Shape, Type)

COMPARISONS = ["==", "!=", "<", "<=", ">", ">="]
OVERFLOWING = ["+", "+", "+", "-", "-", "*", "*"]
OPERATORS = [*OVERFLOWING, "&", "|", "^", "<<", ">>", ">>>"]
CONVERSIONS = {INT8: "Int8", INT: "Int32", INT64: "Int64", DECI32: "Decimal32", DECI: "Decimal"}


def at_run_time(integer: str) -> str:
    """The same value, but no constant, whose overflow would stop the program from compiling."""
    has_variable = re.search(r"\b(?!Int|Decimal|true|false)[a-zA-Z]\w", integer)
    return integer if has_variable else f"({integer} | iteration & 0)"


class Expressions(Context, ABC):
    @abstractmethod
    def closure(self, wanted: Type) -> str: ...

    def value(self, wanted: Type, depth: int = 2) -> str:
        roll = self.random()
        if depth > 0:
            if roll < 0.1 and (call := self.call_giving(wanted, depth - 1)):
                return call
            if roll < 0.17 and wanted.shape is Shape.PRIMITIVE:
                return (f"({self.value(BOOL, depth - 1)} ? {self.value(wanted, depth - 1)} : "
                        f"{self.value(wanted, depth - 1)})")
            if (roll < 0.75 or wanted is BOOL) and wanted in OPERATIONS:
                return OPERATIONS[wanted](self, wanted, depth - 1)
        if self.random() < 0.75 and (place := self.place(wanted, depth - 1)):
            return place
        return self.literal(wanted, depth - 1)

    def values(self, types: list[Type], depth: int) -> str:
        return ", ".join(self.value(each, depth) for each in types)

    def literal(self, wanted: Type, depth: int = 0) -> str:
        if wanted.literals:
            return self.pick(wanted.literals)
        if wanted.shape is Shape.FUNCTION:
            return self.function_value(wanted)
        first = wanted.parts[0]
        match wanted.shape:
            case Shape.ARRAY if wanted.length > 4 or not first.literals:
                return f"[{wanted.length} fill {self.element(first, depth)}]"
            case Shape.ARRAY | Shape.LIST:
                count = wanted.length or self.between(1, 4)
                return f"[{', '.join(self.element(first, depth) for _ in range(count))}]"
            case Shape.MAP:
                return f"[{self.pick(wanted.other.literals)}: {self.value(first, depth)}]"
            case Shape.RECORD:
                fields = (f"f{i}: {self.element(t, depth)}" for i, t in enumerate(wanted.parts))
                return f"{{{', '.join(fields)}}}"
        return f"new {self.pick(self.classes)}({self.value(first, depth)})"

    def element(self, wanted: Type, depth: int) -> str:
        """Exactly of its type, since an array literal takes its own from its elements."""
        value = self.value(wanted, depth)
        if wanted in DYNS:
            return f"{self.helper('box')}({value})"
        return f"{CONVERSIONS[wanted]}({value})" if wanted in (INT, DECI) else value

    def function_value(self, wanted: Type) -> str:
        named = [each.name for each in self.functions
                 if each.cost <= VALUE_COST and each.results == [wanted.other]
                 and not (each.receiver or each.is_recursive)
                 and [p.type for p in each.parameters if not p.is_inout] == wanted.parts
                 and len(each.parameters) == len(wanted.parts)]
        return self.pick(named) if named and self.chance(0.5) else self.closure(wanted)

    # Places.

    def variable(self, accepts: Callable[[Variable], bool]) -> Variable | None:
        found = [each for each in self.frame.variables if accepts(each)]
        # Later ones are nearer, and more likely to be in registers.
        return found[int(self.random() ** 0.6 * len(found))] if found else None

    def place(self, wanted: Type, depth: int = 0, to_write: bool = False,
              to_lend: bool = False) -> str | None:
        found = [each for each in self.frame.variables
                 if wanted in each.type.holds and (each.is_writable or not to_write)]
        if not found:
            return None
        text, at = found[int(self.random() ** 0.6 * len(found))][:2]
        while at is not wanted:
            if at.shape is Shape.MAP:
                if to_lend:
                    return None
                key = self.key(at)
                if to_write and at.parts[0] is wanted or self.is_reckless():
                    text = f"{text}[{key}]"
                else:
                    text = f"{text}.getOr({key}, {self.literal(at.parts[0])})"
                at = at.parts[0]
            else:
                text, at = self.step_toward(wanted, text, at, depth)
        return text

    def step_toward(self, wanted: Type, text: str, at: Type, depth: int) -> tuple[str, Type]:
        if at.shape is Shape.ARRAY:
            return f"{text}[{self.index(at.length, depth)}]", at.parts[0]
        if at.shape is Shape.LIST:
            return f"{text}[{self.list_index(text, depth)}]", at.parts[0]
        if at.shape is Shape.INSTANCE and self.is_reckless():
            text += self.pick([".next", f".nullIf(iteration >= {self.late()})"])
        number = self.pick([i for i, part in enumerate(at.parts) if wanted in part.holds])
        return f"{text}.f{number}", at.parts[number]

    def index(self, length: int, depth: int) -> str:
        if self.is_reckless():
            return self.wild_index(length)
        roll = self.random()
        if roll < 0.5 and (counter := self.variable(lambda each: 0 < each.below <= length)):
            slack = length - counter.below
            return self.pick([counter.name, f"{counter.name} + {self.between(0, slack)}",
                              f"{length - 1} - {counter.name}"])
        if roll < 0.6 or depth < -1:
            return str(self.between(0, length - 1))
        value = self.value(self.pick([INT, INT, INT64, DYN_INTEGER]), depth)
        if roll < 0.8:
            return f"{value} & {length - 1}"
        return f"({value} % {length} + {length}) % {length}"

    def wild_index(self, length: int) -> str:
        counter = self.variable(lambda each: each.below > 0)
        nearly = f"{counter.name if counter else 'iteration'} + {self.between(-1, length)}"
        value = self.value(self.pick([INT, INT64]), -2)
        return self.pick([f"iteration * {length} // {self.late()}",
                          f"({self.late()} - iteration) >> 31",
                          f"iteration // {self.late()} * 4294967296", nearly, f"{value} % {length}",
                          f"{value} & {length}"])

    def list_index(self, items: str, depth: int) -> str:
        if self.is_reckless():
            return self.wild_index(2)
        if depth < -1 or "(" in items or self.chance(0.2):
            return "0"
        if self.chance(0.2):
            return f"{items}.length() - 1"
        return f"({self.value(INT, depth)} & 255) % {items}.length()"

    def key(self, table: Type) -> str:
        """One of few, so that maps stay small and look-ups hit."""
        if table.other is STR:
            return self.pick([self.literal(STR), f'"k" + ({self.value(INT, -1)} & 3)'])
        return self.pick([self.literal(table.other), f"{self.value(table.other, -1)} % 5"])

    # Calls.

    def call_giving(self, wanted: Type, depth: int) -> str | None:
        callee = self.variable(lambda v: v.type.shape is Shape.FUNCTION and v.type.other is wanted)
        if callee and self.affords(VALUE_COST + 1):
            self.spend(VALUE_COST + 1)
            return f"{callee.name}({self.values(list(callee.type.parts), depth)})"
        found = [each for each in self.functions if each.results == [wanted]]
        return self.call(self.pick(found), depth) if found else None

    def call(self, function: Function, depth: int) -> str | None:
        if not self.affords(function.cost):
            return None
        self.spend(function.cost)
        arguments = self.arguments(function.parameters[function.is_recursive:], depth)
        if arguments is None:
            return None
        if function.is_recursive:
            arguments.insert(0, f"{self.value(INT, 0)} & 3")
        receiver = f"{self.value(function.receiver, 0)}." if function.receiver else ""
        return f"{receiver}{function.name}({', '.join(arguments)})"

    def arguments(self, parameters: list[Variable], depth: int) -> list[str] | None:
        arguments = []
        for each in parameters:
            argument = (self.place(each.type, 0, to_write=True, to_lend=True) if each.is_inout
                        else self.value(each.type, depth))
            if argument is None:
                return None
            arguments.append(argument)
        return arguments

    # Operations, by the type of their result.

    def conversion(self, wanted: Type, depth: int) -> str:
        source = self.pick(self.primitives)
        if source in (STR, ANYTHING) and not self.is_reckless():
            source = INT
        return f"{CONVERSIONS[wanted]}({self.value(source, depth)})"

    def divisor(self, wanted: Type, depth: int) -> str:
        if self.is_reckless():
            return self.pick([self.value(wanted, depth), f"(iteration - {self.late()})"])
        if self.chance(0.3):
            return f"({self.value(wanted, depth)} | 1)"
        literal = self.literal(wanted)
        return "9" if literal in ("0", "0l") else literal

    def small(self, integer: str) -> str:
        """A value whose sum or product with another such fits in an int."""
        return self.pick([f"({integer} % 46340)", f"({integer} & 32767)", f"Int8({integer})"])

    def wrapped(self, wanted: Type, arithmetic: str) -> str:
        if self.chance(0.25):
            mask = self.pick(["255", "65535", "2147483647", *["4294967295"] * (wanted is not INT)])
            return f"(({arithmetic}) & {mask})"
        return f"{CONVERSIONS.get(wanted, 'Int64')}({arithmetic})"

    def arithmetic(self, wanted: Type, left: str, right: str) -> str:
        """Of two integers. It is checked for overflow, or else wraps."""
        operator = self.pick(OPERATORS)
        if operator not in OVERFLOWING and self.chance(0.8) or self.is_reckless():
            return f"({at_run_time(left)} {operator} {right})"
        if operator in OVERFLOWING and self.chance(0.4):
            return f"({self.small(left)} {operator} {self.small(right)})"
        more = f" {self.pick('+-*')} {self.literal(wanted)}"
        more *= operator == "*" and self.chance(0.5)
        return self.wrapped(wanted, f"{at_run_time(left)} {operator} {right}{more}")

    def inverse(self, wanted: Type, depth: int) -> str:
        value = self.value(wanted, depth)
        if self.chance(0.4):
            return f"(~({value}))"
        if wanted is INT8:
            return f"(-Int8({value}{'' if self.is_reckless() else ' | 1'}))"
        negation = f"-({at_run_time(value)}{'' if self.is_reckless() else ' | 1'})"
        return self.pick([f"({negation})", self.wrapped(wanted, f"-({at_run_time(value)})")])

    def integer(self, wanted: Type, depth: int) -> str:
        roll = self.random()
        if roll < 0.55:
            other = wanted if self.chance(0.8) else self.pick([INT8, INT])
            return self.arithmetic(wanted, self.value(wanted, depth), self.value(other, depth))
        if roll < 0.72:
            dividend = at_run_time(self.value(wanted, depth))
            quotient = f"{dividend} {self.pick(['//', '%'])} {self.divisor(wanted, depth)}"
            return self.wrapped(wanted, quotient) if self.chance(0.2) else f"({quotient})"
        if roll < 0.78:
            return self.inverse(wanted, depth)
        if wanted is DYN_INTEGER:
            return self.value(self.pick(INTEGERS), depth)
        if roll < 0.82:
            return self.arithmetic_call(wanted, depth)
        if roll < 0.86 and (sized := self.variable(lambda v: v.type.shape in SIZED)):
            return f"{CONVERSIONS[wanted]}({sized.name}.length())"
        return self.conversion(wanted, depth)

    def arithmetic_call(self, wanted: Type, depth: int) -> str:
        unary = ["abs", "sqrt", "floor", "ceil", "round"] if wanted is DECI else ["abs"]
        name = self.pick([*unary, "min", "max"])
        arguments = (self.element(wanted, depth) for _ in range(1 if name in unary else 2))
        return f"{self.helper('math::' + name)}({', '.join(arguments)})"

    def byte(self, wanted: Type, depth: int) -> str:
        if self.chance(0.2):
            return self.inverse(wanted, depth)
        return self.conversion(wanted, depth + 1)

    def decimal(self, wanted: Type, depth: int) -> str:
        roll = self.random()
        if roll < 0.65:
            other = wanted if self.chance(0.7) else self.pick([INT8, INT, DECI32, DECI])
            operands = [self.value(wanted, depth), self.value(other, depth)]
            if wanted is DECI32 and other is DECI:
                operands[1] = f"Decimal({operands[1]})"
            left, right = operands if self.chance(0.5) else reversed(operands)
            return f"({left} {self.pick('+-*/')} {right})"
        if roll < 0.68:
            return f"({self.value(INT, depth)} / {self.value(INT, depth)})"
        if roll < 0.72:
            return f"(-({self.value(wanted, depth)}))"
        if roll < 0.78 and wanted is DECI:
            return self.arithmetic_call(wanted, depth)
        return self.conversion(wanted, depth)

    def number(self, wanted: Type, depth: int) -> str:
        if self.chance(0.35):
            return self.value(self.pick([*NUMBERS, DYN_INTEGER]), depth)
        left = f"{self.helper('box')}({self.value(wanted, depth)})"
        if self.is_reckless():
            operator = self.pick([*OPERATORS, "/", "//", "%"])
            # Unless it is boxed, a `str` makes a `str` of `+`, and `>>>` refuses a decimal.
            is_boxed = operator == ">>>" or self.chance(0.5)
            right = self.anything(ANYTHING, 0) if is_boxed else self.value(NUMBER, 0)
            return f"({left} {operator} {right})"
        if self.chance(0.15):
            return self.pick([f"({left} / {self.divisor(INT, depth)})", f"(-({left}))"])
        left, right = (f"{self.helper('tame')}({each})"
                       for each in (left, self.value(wanted, depth)))
        return f"({left} {self.pick('+-*')} {right})"

    def anything(self, _: Type, depth: int) -> str:
        held = "null" if self.chance(0.1) else self.value(self.pick(self.primitives), depth)
        return f"{self.helper('box')}({held})"

    def truth(self, _: Type, depth: int) -> str:
        roll = self.random()
        if roll < 0.6:
            return self.comparison(depth)
        if roll < 0.75:
            operator = self.pick(["&&", "||"])
            return f"({self.value(BOOL, depth)} {operator} {self.value(BOOL, depth)})"
        if roll < 0.83:
            return self.pick([f"(iteration > {self.late()})",
                              f"(iteration % {self.between(2, 5)} == 0)"])
        if roll < 0.88 and (table := self.variable(lambda v: v.type.shape is Shape.MAP)):
            return f"{table.name}.has({self.key(table.type)})"
        return f"({self.pick(['', '!'])}Bool({self.value(self.pick(self.primitives), depth)}))"

    def comparison(self, depth: int) -> str:
        left = right = self.pick(self.types)
        operator = self.pick(COMPARISONS)
        if left.shape in (Shape.RECORD, Shape.INSTANCE):
            first, second = (self.place(left) or "null" for _ in range(2))
            return f"({first} {self.pick(COMPARISONS[:2])} {second})"
        if left.shape is not Shape.PRIMITIVE:
            left = right = INT
        if left is ANYTHING:
            return f"Bool({self.element(left, depth)} == {self.value(right, depth)})"
        if left in NUMBERS and self.chance(0.2):
            right = self.pick(NUMBERS)
        text = f"({self.value(left, depth)} {operator} {self.value(right, depth)})"
        return f"Bool{text}" if left in DYNS else text

    def character(self, _: Type, depth: int) -> str:
        text = self.variable(lambda each: each.type is STR)
        if text and self.chance(0.7):
            at = self.index(4, depth)
            if self.is_reckless():
                return f"{text.name}[{at}]"
            return f"({self.helper('text::length')}({text.name}) > 3 ? {text.name}[{at}] : 'q')"
        if self.is_reckless():
            return f"Char({self.value(self.pick(INTEGERS), depth)})"
        code = self.value(INT, depth)
        return self.pick([f"Char({code} & 127)", f"Char(Int8({code}))"])

    def string(self, _: Type, depth: int) -> str:
        if self.chance(0.3):
            return f"String({self.value(self.pick(self.primitives), depth)})"
        self.helper("text")
        return f"{self.helper('clip')}({self.value(STR, depth)}{self.suffixes(depth)})"

    def suffixes(self, depth: int) -> str:
        types = [STR, CHAR, self.pick(NUMBERS), BOOL]
        return "".join(f" + {self.value(self.pick(types), depth)}"
                       for _ in range(self.between(1, 3)))


SIZED = (Shape.ARRAY, Shape.LIST, Shape.MAP)
OPERATIONS: dict[Type, Callable[[Expressions, Type, int], str]] = {
    INT8: Expressions.byte, INT: Expressions.integer, INT64: Expressions.integer,
    DECI32: Expressions.decimal, DECI: Expressions.decimal, BOOL: Expressions.truth,
    CHAR: Expressions.character, STR: Expressions.string, DYN_INTEGER: Expressions.integer,
    NUMBER: Expressions.number, ANYTHING: Expressions.anything,
}
