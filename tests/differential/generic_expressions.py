"""Writes expressions that use generics, variants, optionals, `or`, holes and short closures.

Most are detours: they take a value through one of these forms, and give back the same type. So
they can stand anywhere in a program, and meet every other construct.
"""

from collections.abc import Callable

from context import Function, Variable
from kinds import (ANYTHING, BOOL, CHAR, DECI, DECI32, DYNS, INT, INT8, INT64, INTEGERS, NUMBERS,
                   RESULT, STR, Shape, Type)
from statements import Statements

# Which of a variant's parts each case holds.
CASES: dict[str, list[int]] = {"Nil": [], "One": [0], "Two": [1, 2], "Off": []}
ORDERED = [*NUMBERS, CHAR, STR]
SPECIFIERS = {**dict.fromkeys(INTEGERS, [":5", ":<4", ":03d", ":x", ":+", ":.1f"]),
              **dict.fromkeys([DECI32, DECI], [":.2f", ":10.3e", ":g", ":>8"]),
              STR: [":>6", ":.2", ":*^5", ":{iteration & 7}"]}
STRING_METHODS = ["trim()", "toUpper()", "reverse()", "slice(1, 9)", 'replace("a", "bc")',
                  'split("e").join("+")', "padLeft(5)", "repeat(2)"]
CLOSURE_COST = 4

Detour = Callable[[Type, int], str]


class GenericExpressions(Statements):
    def __init__(self, seed: int):
        super().__init__(seed)
        self.variety = self.pick([0.0, 0.05, 0.12, 0.25])  # How often a value takes a detour.
        self.fallible: list[Function] = []

    def value(self, wanted: Type, depth: int = 2) -> str:
        if wanted is RESULT:
            return f'({self.value(BOOL, 1)} ? {self.helper("Err::ok")}() : Err::error("failed"))'
        if depth > 0 and wanted.shape not in (Shape.ARRAY, Shape.FUNCTION) \
                and self.chance(self.variety):
            return self.pick(self.detours(wanted))(wanted, depth - 1)
        return super().value(wanted, depth)

    def detours(self, wanted: Type) -> list[Detour]:
        found: list[Detour] = [self.through_function, self.through_class, self.through_type,
                               self.through_closure, self.fallback]
        if wanted not in DYNS and wanted.shape is not Shape.OPTIONAL:
            found += [self.through_optional, self.through_optional, self.through_dyn]
        if wanted in ORDERED:
            found.append(self.through_list)
        if wanted.shape is Shape.LIST:
            found += [self.derived_list] * 4
        special: dict[Type, list[Detour]] = {INT: [self.distance], STR: [self.interpolation] * 5,
                                             BOOL: [self.type_test, self.content_test] * 3}
        return found + special.get(wanted, [])

    def literal(self, wanted: Type, depth: int = 0) -> str:
        if wanted.shape is Shape.OPTIONAL:
            held = "null" if self.chance(0.4) else self.value(wanted.other, depth)
            return f"{self.helper('same')}<{wanted.name}>({held})"
        if wanted.shape is Shape.VARIANT:
            case = self.pick(list(CASES))
            fields = self.values([wanted.parts[i] for i in CASES[case]], depth)
            return f"{wanted.name}.{case}" + f"({fields})" * bool(fields)
        return super().literal(wanted, depth)

    def closure(self, wanted: Type) -> str:
        if self.chance(self.variety * 2):
            return self.short_closure(list(wanted.parts), wanted.other, 1, is_typed=True)
        return super().closure(wanted)

    def short_closure(self, takes: list[Type], gives: Type, depth: int,
                      is_typed: bool = False) -> str:
        parameters = [Variable(self.fresh("p"), each) for each in takes]
        with self.inside(parameters, [gives], CLOSURE_COST):
            body = self.exact(gives, depth)
        names = (each.name + f": {each.type.name}" * is_typed for each in parameters)
        return f"fun({', '.join(names)}) => {body}"

    def exact(self, wanted: Type, depth: int) -> str:
        """Of just that type, as inference needs."""
        if self.chance(0.5) and (place := self.place(wanted, depth - 1)) and place != "self":
            return place
        return f"{self.helper('same')}<{wanted.name}>({self.value(wanted, depth)})"

    def list_of_values(self, element: Type, depth: int) -> str:
        items = ", ".join(self.exact(element, depth) for _ in range(self.between(1, 3)))
        return f"{self.helper('same')}<{element.name}[]>([{items}])"

    def printable(self) -> Type:
        return self.pick([each for each in self.types
                          if each.shape not in (Shape.FUNCTION, Shape.ARRAY)])

    def through_function(self, wanted: Type, depth: int) -> str:
        first, second = (self.exact(wanted, depth) for _ in range(2))
        return f"{self.helper('choose')}({self.value(BOOL, depth)}, {first}, {second})"

    def through_class(self, wanted: Type, depth: int) -> str:
        self.helper("Cell")
        cell = self.pick([f"new Cell({self.exact(wanted, depth)})",
                          f"new Sticky<{wanted.name}>({self.value(wanted, depth)})"])
        if self.chance(0.3):
            return f"{self.helper('apply')}({self.exact(wanted, depth)}, ({cell}).swap)"
        if self.chance(0.3):
            self.spend(CLOSURE_COST)
            return f"({cell}).mapped({self.short_closure([wanted], wanted, depth)}).held"
        return f"({cell}).swap({self.value(wanted, depth)})"

    def through_type(self, wanted: Type, depth: int) -> str:
        held = self.exact(wanted, depth)
        if self.chance(0.4):
            pair = f"{self.helper('Pair')}<{wanted.name}>"
            return f"{self.helper('same')}<{pair}>({{first: {held}}}).first"
        chain = self.pick([f"{self.helper('Chain')}<{wanted.name}>.End",
                           f"Chain.Link({self.exact(wanted, depth)}, Chain.End)"])
        return f"lastOf({chain}, {held})"

    def through_closure(self, wanted: Type, depth: int) -> str:
        self.spend(CLOSURE_COST)
        taken = self.printable()
        change = self.short_closure([taken], wanted, depth)
        return f"{self.helper('apply')}({self.exact(taken, depth)}, {change})"

    def attempt(self, wanted: Type, depth: int) -> str:
        """A call that may fail."""
        found = [each for each in self.fallible if each.results[0] is wanted]
        if found and (call := self.call(self.pick(found), depth)):
            return call
        self.helper("Err")
        return f"{self.helper('attempt')}<{wanted.name}>({self.values([BOOL, wanted], depth)})"

    def fallback(self, wanted: Type, depth: int) -> str:
        otherwise = self.exact(wanted, depth)
        if self.is_reckless():
            otherwise = f'{self.helper("Err::raise")}("given up")'
        return f"({self.attempt(wanted, depth)} or {otherwise})"

    def optional(self, held: Type, depth: int) -> str:
        for kind in self.types:
            if kind.shape is Shape.OPTIONAL and kind.other is held and self.chance(0.7):
                return self.exact(kind, depth)
        table = self.variable(lambda v: v.type.shape is Shape.MAP and v.type.parts[0] is held)
        if table:
            return f"{table.name}.get({self.key(table.type)})"
        if self.chance(0.2):
            return f"({self.attempt(held, depth)} or null)"
        return f"{self.helper('maybe')}<{held.name}>({self.values([BOOL, held], depth)})"

    def through_optional(self, wanted: Type, depth: int) -> str:
        if self.is_reckless():
            return f"{self.helper('same')}<{wanted.name}>({self.optional(wanted, depth)})"
        first = self.optional(wanted, depth)
        if wanted is INT64 and self.chance(0.5):
            first = f"{self.helper('same')}<int64?>({self.optional(self.pick([INT8, INT]), depth)})"
        return f"({first} ?? {self.exact(wanted, depth)})"

    def through_dyn(self, wanted: Type, depth: int) -> str:
        held = self.exact(ANYTHING if self.is_reckless() else wanted, depth)
        return f"({self.helper('box')}({held}) as {wanted.name})"

    def through_list(self, wanted: Type, depth: int) -> str:
        self.spend(3 * CLOSURE_COST)
        items, roll = self.list_of_values(wanted, depth), self.random()
        if roll < 0.4:
            methods = ["min", "max", "last", "sorted().last"] + ["sum"] * (wanted in (DECI32, DECI))
            return f"{items}.{self.pick(methods)}()"
        other = self.exact(wanted, depth)
        if roll < 0.7:
            return f"({items}.find({self.short_closure([wanted], BOOL, depth)}) ?? {other})"
        return f"{items}.reduce({other}, {self.short_closure([wanted, wanted], wanted, depth)})"

    def derived_list(self, wanted: Type, depth: int) -> str:
        """It is short, and never empty."""
        self.spend(4 * CLOSURE_COST)
        element, items = wanted.parts[0], f"{self.exact(wanted, depth)}.slice(0, 4)"
        if self.chance(0.4):
            return f"{items}.map({self.short_closure([element], element, depth)})"
        kept = f"{items}.filter({self.short_closure([element], BOOL, depth)})"
        return f"({kept} + {self.list_of_values(element, depth)})"

    def distance(self, _: Type, depth: int) -> str:
        return f"({self.exact(CHAR, depth)} - {self.value(CHAR, depth)})"

    def type_test(self, _: Type, depth: int) -> str:
        kind = self.printable()
        if kind.shape is Shape.VARIANT:
            return f"({self.exact(kind, depth)} is {self.pick(list(CASES))})"
        if kind.shape is Shape.INSTANCE:
            return f"({self.exact(kind, depth)} is {self.pick(self.classes)})"
        tested = self.pick([kind, self.printable()])
        if "?" in tested.name:  # After `is`, it would start a conditional.
            tested = INT
        return f"({self.helper('box')}({self.exact(kind, depth)}) is {tested.name})"

    def content_test(self, _: Type, depth: int) -> str:
        kind = self.printable()
        left, operator = self.exact(kind, depth), self.pick(["==", "!="])
        if kind.shape is Shape.OPTIONAL:
            right = self.pick(["null", self.exact(kind, depth), self.exact(kind.other, depth)])
            return self.pick([f"({left} {operator} {right})", f"(!{left})"])
        if kind.shape is not Shape.PRIMITIVE:
            return f"({left} {operator} {self.exact(kind, depth)})"
        if kind is STR:
            return f"{left}.{self.pick(['startsWith', 'contains'])}({self.value(STR, depth)})"
        self.spend(3 * CLOSURE_COST)
        holds = self.short_closure([kind], BOOL, depth)
        return f"{self.list_of_values(kind, depth)}.{self.pick(['any', 'all'])}({holds})"

    def hole(self, depth: int) -> str:
        kind = self.printable()
        value = self.exact(kind, depth)
        if self.chance(0.1):
            return f"{{new {self.helper('Cell')}({value})}}"
        return f"{{{value}{self.pick(['', *SPECIFIERS.get(kind, [])])}}}"

    def interpolation(self, _: Type, depth: int) -> str:
        pieces = (self.pick(["", " ", "é=", "{{", r"\t"]) + self.hole(depth)
                  for _ in range(self.between(1, 3)))
        text = f'$"{"".join(pieces)}"'
        if self.chance(0.15):
            text = f"{self.helper('spell')}({text})"
        if self.chance(0.4):
            text += f".{self.pick(STRING_METHODS)}"
        self.helper("text")
        return f"{self.helper('clip')}({text})"
