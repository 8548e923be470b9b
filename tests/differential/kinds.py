"""The types of generated programs, and the literals that lie on their edges."""

from collections.abc import Sequence
from enum import Enum, auto


class Shape(Enum):
    PRIMITIVE = auto()
    ARRAY = auto()
    LIST = auto()
    MAP = auto()
    RECORD = auto()
    INSTANCE = auto()
    FUNCTION = auto()
    OPTIONAL = auto()
    VARIANT = auto()
    RESULT = auto()


class Type:
    """Compared by identity. `parts` are an element, a map's value, fields or parameters."""

    def __init__(self, name: str, shape: Shape = Shape.PRIMITIVE, parts: Sequence["Type"] = (),
                 length: int = 0, other: "Type | None" = None, literals: Sequence[str] = ()):
        self.name = name
        self.shape = shape
        self.parts = parts
        self.length = length
        self.other = other or self  # A map's key, a function's result, or an optional's value.
        self.literals = literals
        self.holds: set[Type] = {self}  # What indexing and field access can reach.
        if shape not in (Shape.FUNCTION, Shape.VARIANT):
            self.holds.update(*(part.holds for part in parts))


def array_of(element: Type, length: int) -> Type:
    base, bracket, dimensions = element.name.partition("[")
    return Type(f"{base}[{length}]{bracket}{dimensions}", Shape.ARRAY, [element], length)


def list_of(element: Type) -> Type:
    return Type(f"{element.name}[]", Shape.LIST, [element])


def map_of(key: Type, value: Type) -> Type:
    return Type(f"[{key.name}: {value.name}]", Shape.MAP, [value], other=key)


def optional_of(value: Type) -> Type:
    return Type(f"{value.name}?", Shape.OPTIONAL, other=value)


def function_of(parameters: Sequence[Type], result: Type) -> Type:
    name = f"[({', '.join(each.name for each in parameters)}) -> {result.name}]"
    return Type(name, Shape.FUNCTION, parameters, other=result)


SMALL = "0 0 1 1 2 3 4 5 7 8 10 16 31 32 33 63 64 100 127 -1 -1 -2 -3 -7 -8 -128".split()
LARGE = ("128 255 256 1000 65535 0xff_ff 65536 46341 1_000_003 16777217 1073741824 2147483646 "
         "2147483647 -129 -256 -65536 -1073741824 -2147483647 -2147483648").split()
HUGE = ("2147483648 4294967295 4294967296 4294967297 1_099_511_628_211 9007199254740993 "
        "4611686018427387904 9223372036854775806 9223372036854775807 -2147483649 -4294967296 "
        "-9223372036854775807 -9223372036854775808").split()
FRACTIONS = ("0.0 -0.0 1.0 -1.0 0.5 2.0 0.1 -2.5 3.0 127.9 -128.5 1e-7 16777216.0 2147483647.0 "
             "2147483648.0 -2147483649.0 9.3e18 -9.3e18 3e38").split()

INT8 = Type("int8", literals=SMALL)
INT = Type("int", literals=SMALL + LARGE)
INT64 = Type("int64", literals=[each + "l" for each in SMALL + LARGE] + HUGE * 2)
DECI32 = Type("deci32", literals=[each + "f" for each in FRACTIONS] + ["(0.0f / 0.0f)"])
DECI = Type("deci", literals=FRACTIONS + ["1e308", "5e-324", "(0.0 / 0.0)", "(-1.0 / 0.0)"])
BOOL = Type("bool", literals=["true", "false"])
CHAR = Type("char", literals=["'a'", "'b'", "'Z'", "'0'", "' '", r"'\0'", "'é'", "'😀'"])
STR = Type("str", literals=['""', '"a"', '"b"', '"ab"', '"12"', '"wing"', '"é"', r'"\xff\x00z"',
                            '"eight ch"', '"longer than sixteen bytes"'])

# Three uses of dyn. What one may hold decides which operations on it cannot fail.
DYN_INTEGER = Type("dyn", literals=SMALL + LARGE + HUGE)
NUMBER = Type("dyn", literals=SMALL + HUGE + FRACTIONS + ["1.5f"])
ANYTHING = Type("dyn", literals=["true", "'c'", '""', '"a"', "0", "300", "2.5"])

RESULT = Type("Err::Result", Shape.RESULT)

INTEGERS = [INT8, INT, INT64]
NUMBERS = [*INTEGERS, DECI32, DECI]
DYNS = [DYN_INTEGER, NUMBER, ANYTHING]
PRIMITIVES = [*NUMBERS, BOOL, CHAR, STR, *DYNS]
