"""Writes statements, as lines. Each line is whole or opens or closes a block, for the reducer."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from context import VALUE_COST, Variable
from expressions import COMPARISONS, CONVERSIONS, OPERATORS, OVERFLOWING, Expressions, at_run_time
from kinds import (ANYTHING, BOOL, CHAR, DECI, DECI32, INT, INT8, INT64, INTEGERS, NUMBER, NUMBERS,
                   STR, DYN_INTEGER, Shape, Type)

Lines = list[str]

LONG_ARRAY = 45
LONGEST_LIST = 9
LONGEST_TEXT = 40
LIMITS = {INT8: 2**7, INT: 2**31, INT64: 2**63}


def braces(head: str, body: Lines) -> Lines:
    return [f"{head} {{", *(f"  {line}" for line in body), "}"]


def declared(variable: Variable) -> str:
    return f"{'inout ' * variable.is_inout}{variable.name}: {variable.type.name}"


class Statements(Expressions):
    def __init__(self, seed: int):
        super().__init__(seed)
        # Leaving kinds of statement out makes the others meet more often.
        self.simple: list[Callable[[], Lines]] = [
            partial(each, self) for each in [*ALWAYS, *self.some(SIMPLE, 0.6)]]
        self.compound: list[Callable[[], Lines]] = [
            partial(each, self) for each in [Statements.branch, *self.some(COMPOUND, 0.6)]]
        self.nesting = 0

    def statements(self, count: int) -> Lines:
        lines: Lines = []
        self.nesting += 1
        for _ in range(count):
            is_compound = self.chance(0.5 / self.nesting**1.5) and self.affords(12)
            self.spend(1)
            lines += self.pick(self.compound if is_compound else self.simple)() or self.assign()
        self.nesting -= 1
        return lines

    def block(self, head: str, *variables: Variable, trips: int = 0,
              start: Sequence[str] = ()) -> Lines:
        known = len(self.frame.variables)
        with self.scope(*variables, trips=trips):
            body = self.statements(self.between(1, 3))
            return braces(head, [*start, *body, *self.observe_since(known)])

    def closure(self, wanted: Type) -> str:
        parameters = [Variable(self.fresh("p"), each) for each in wanted.parts]
        self.nesting += 2
        with self.inside(parameters, [wanted.other], VALUE_COST):
            body = self.statements(self.between(0, 2) if self.nesting < 6 else 0)
            body.append(f"return {self.value(wanted.other, 1)}")
        self.nesting -= 2
        head = f"fun({', '.join(map(declared, parameters))}) -> {wanted.other.name}"
        return " ".join(line.strip() for line in braces(head, body))

    # Making results visible.

    def observe(self, variable: Variable) -> Lines:
        """Folds a variable into `trace`. Printing would keep values out of registers."""
        kind = self.pick([each for each in self.primitives if each in variable.type.holds] or [INT])
        with self.scope():
            self.frame.variables = [variable]
            value = self.place(kind, -2)
        if value is None:
            return []
        if kind in (STR, ANYTHING):
            value = f"{self.helper('digest')}(String({value}))"
        elif kind in (DECI32, DECI, NUMBER):
            value = f"{value} * 64.0"
        return [f"trace = Int64(trace * 31 + Int64({value}))"]

    def observe_since(self, known: int) -> Lines:
        return [line for each in self.some(self.frame.variables[known:], 0.7)
                for line in self.observe(each)]

    def show(self) -> Lines:
        if self.is_hot and self.chance(0.9):
            return []
        return [f"println({self.value(self.pick(self.primitives), 3)})"]

    # Statements without a body. One that finds nothing to work on gives no lines.

    def declare(self, kind: Type | None = None) -> Lines:
        variable = Variable(self.fresh("v"), kind or self.pick(self.types))
        line = f"var {declared(variable)} = {self.value(variable.type)}"
        self.frame.variables.append(variable)
        return [line]

    def assign(self) -> Lines:
        kind = self.pick(self.types)
        target = self.place(kind, 1, to_write=True)
        return [f"{target} = {self.value(kind, self.between(1, 3))}"] if target else []

    def update(self) -> Lines:
        kind = self.pick(self.primitives)
        is_integer = kind in (INT, INT64, DYN_INTEGER)
        target = self.place(kind, 1, to_write=True, to_lend=True)
        if not target or not (is_integer or kind in (DECI32, DECI, NUMBER)):
            return []
        operator, value = self.pick(OPERATORS if is_integer else "+-*"), self.value(kind)
        if kind in (DECI32, DECI) or operator not in OVERFLOWING or self.is_reckless():
            return [f"{target} {operator}= {value}"]
        value = self.small(value) if is_integer else f"{self.helper('tame')}({value})"
        return [f"if Bool({target} < 46340) && Bool({target} > -46340) "
                f"{{ {target} {operator}= {value} }}"]

    def narrow(self) -> Lines:
        """Takes a number out of a dyn, which fails if it does not fit."""
        kind = self.pick(NUMBERS)
        held = self.value(self.pick([DYN_INTEGER, NUMBER]) if self.is_reckless() else INT8, 1)
        return [self.receive([Variable(self.fresh("v"), kind)], f"{self.helper('box')}({held})")]

    def rotate(self) -> Lines:
        kind = self.pick(self.types)
        places = [place for _ in range(self.between(2, 3))
                  if (place := self.place(kind, -1, to_write=True, to_lend=True))]
        return [f"{', '.join(places)} = {', '.join(places[1:] + places[:1])}"] if places else []

    def invoke(self) -> Lines:
        function = self.pick(self.functions) if self.functions else None
        call = function and self.call(function, 1)
        if not function or not call:
            return []
        return [self.receive([Variable(self.fresh("v"), each) for each in function.results], call)]

    def receive(self, results: list[Variable], call: str) -> str:
        self.frame.variables += results
        return f"var {', '.join(map(declared, results))} = {call}" if results else call

    def pass_through_dyn(self) -> Lines:
        found = self.variable(lambda each: each.type.shape in (Shape.INSTANCE, Shape.LIST))
        if not found:
            return []
        held = found.name
        if self.is_reckless():
            held = (f"iteration < {self.late()} ? {self.helper('box')}({held}) "
                    f": {self.literal(ANYTHING)}")
        return [self.receive([Variable(self.fresh("v"), found.type)],
                             f"{self.helper('box')}({held})")]

    def change_text(self) -> Lines:
        target = self.place(STR, -2, to_write=True, to_lend=True)
        if not target:
            return []
        length = f"{self.helper('text::length')}({target})"
        if self.chance(0.4):
            byte = self.value(CHAR, 1)
            byte = byte if self.is_reckless() else f"Char(Int8({byte}))"
            store = f"{target}[{self.index(2, 0)}] = {byte}"
            return [store if self.is_reckless() else f"if {length} > 1 {{ {store} }}"]
        return [f"{target} = {target}{self.suffixes(0)}",
                f"if {length} > {LONGEST_TEXT} {{ {target} = {self.literal(STR)} }}"]

    def change_collection(self) -> Lines:
        found = self.variable(lambda each: each.type.shape in (Shape.LIST, Shape.MAP))
        if not found:
            return []
        name, value = found.name, self.value(found.type.parts[0], 1)
        if found.type.shape is Shape.MAP:
            key = self.key(found.type)
            return [self.pick([f"{name}[{key}] = {value}", f"{name}.remove({key})"])]
        if self.chance(0.6):
            grow = self.pick([f"push({value})"] * 3 + [f"insert(0, {value})"])
            return [f"if {name}.length() < {LONGEST_LIST} {{ {name}.{grow} }}"]
        shrink = f"{name}.{self.pick(['pop()', 'pop()', 'removeAt(0)', 'reverse()'])}"
        return [shrink if self.is_reckless() else f"if {name}.length() > 1 {{ {shrink} }}"]

    def link(self) -> Lines:
        found = self.variable(lambda each: each.type.shape is Shape.INSTANCE)
        if not found:
            return []
        return [f"{found.name}.next = {self.pick(['null', self.value(found.type, 1)])}"]

    def leave(self) -> Lines:
        exits = ["break", "continue"] if self.frame.loops else []
        may_return = self.frame.results is not None and not self.frame.is_driver
        if may_return and (not exits or self.chance(0.3)):
            exits = [self.finish()]
        return [f"if {self.value(BOOL)} {{ {self.pick(exits)} }}"] if exits else []

    def finish(self) -> str:
        results = list(self.frame.results or [])
        return f"return {self.values(results, 2)}" if results else "return:"

    def pause(self) -> Lines:
        return ["sys::yield()"] if "sys" in self.needs else []

    # Statements with a body.

    def branch(self) -> Lines:
        lines = self.block(f"if {self.value(self.pick([BOOL] * 5 + self.primitives[-1:]))}")
        if self.chance(0.15):
            lines += self.block(f"or if {self.value(BOOL)}")
        return lines + self.block("else") if self.chance(0.4) else lines

    def switch(self) -> Lines:
        kind = INT if self.chance(0.6) else self.pick([INT8, INT64, CHAR, STR, DYN_INTEGER])
        subject = self.element(kind, 1)
        if kind is INT64:  # The cases may not be wider than the subject.
            subject = f"Int64({subject})"
        labels = [self.literal(kind) for _ in range(6)]
        if kind is INT and self.chance(0.8):
            subject, low = f"{subject} % 6", self.between(-3, 1)
            labels = [str(label) for label in self.some(range(low, low + 7), 0.8)]
        body: Lines = []
        while labels:
            count = self.between(1, 3)
            body += self.block(f"case {', '.join(labels[:count])}:")
            del labels[:count]
        return braces(f"switch {subject}", body + self.block("default:") * self.between(0, 1))

    def defer(self) -> Lines:
        """It may capture an inout parameter, but may not jump out of itself."""
        outer = self.frame
        self.frame = replace(outer, results=None, loops=0)
        lines = self.block("defer")
        outer.spent = self.frame.spent
        self.frame = outer
        return lines

    def follow_link(self) -> Lines:
        found = self.variable(lambda each: each.type.shape is Shape.INSTANCE)
        if not found:
            return []
        other = Variable(self.fresh("v"), found.type)
        return self.block(f"if {found.name}.next != null", other,
                          start=[f"var {declared(other)} = {found.name}.next"])

    def count(self) -> Lines:
        """A loop whose counter can index arrays."""
        lengths = [t.length for t in self.types if t.length and self.affords(t.length * 4)]
        trips = self.pick([*lengths, self.between(1, 4)])
        counter = Variable(self.fresh("i"), INT, is_writable=False, below=trips)
        last = self.pick([str(trips - 1)] * 2 + [f"{self.value(INT, 0)} % {trips}"])
        span = self.pick([f"0 to {last}"] * 4 + [f"{last} to 0 : -1", f"0 to {last} : 2",
                                                 f"{trips - 1} to 1 : -3", f"0 to < {trips}",
                                                 f"0 to < {last} : 2", f"{last} to < -1 : -1"])
        return self.block(f"for var {declared(counter)} = {span}", counter, trips=trips)

    def count_to_limit(self) -> Lines:
        kind = self.pick([INT8, INT, INT, INT64])
        counter = Variable(self.fresh("i"), kind, is_writable=False)
        step = self.pick([1, 1, 2, 3, -1, -2])
        edge = LIMITS[kind] - 1 if step > 0 else -LIMITS[kind]
        start, bound = edge - step * self.between(1, 3), edge - step * self.between(0, 1)
        head = f"for var {declared(counter)} = {start} to {bound} : {step}"
        if self.chance(0.3):
            head = head.replace(" to ", " to < ")
        return self.block(head, counter, trips=4) if step == 1 else self.fuelled(head, counter)

    def count_wildly(self) -> Lines:
        counter = Variable(self.fresh("i"), self.pick([INT, INT, INT64, DYN_INTEGER]))
        start, bound, step = (self.value(counter.type, 1) for _ in range(3))
        step, to = self.pick(["", "", " : -1", f" : {step}"]), self.pick(["to", "to", "to <"])
        return self.fuelled(f"for var {declared(counter)} = {start} {to} {bound}{step}", counter)

    def repeat(self) -> Lines:
        if self.chance(0.5):
            return self.fuelled(f"while {self.pick(['true', self.value(BOOL)])}")
        counter = Variable(self.fresh("i"), INT, is_writable=False, below=4)
        name = counter.name
        return [f"var {declared(counter)} = {self.value(INT, 0)} % 5",
                *self.block(f"while {name} > 0", counter, trips=4, start=[f"{name} -= 1"])]

    def walk(self) -> Lines:
        found = self.variable(lambda each: each.type is STR or each.type.shape in WALKABLE)
        if not found:
            return []
        kind = found.type
        item = Variable(self.fresh("v"), CHAR if kind is STR else kind.parts[0], is_writable=False)
        if kind.shape is Shape.MAP:
            key = Variable(self.fresh("k"), kind.other, is_writable=False)
            return self.fuelled(f"for var {key.name}, {item.name} in {found.name}", key, item)
        head = f"for var {item.name} in {found.name}"
        trips = kind.length or LONGEST_LIST
        if kind is STR or not self.affords(trips * 4):
            return self.fuelled(head, item)
        if kind.shape is Shape.LIST and self.chance(0.5):
            at = self.fresh("i")
            head = f"for var {at}: int = 0 to {found.name}.length() - 1"
            start = [f"var {declared(item)} = {found.name}[{at}]"]
            if self.chance(0.5):
                start.append(f"{found.name}[{at}] = {self.value(item.type, 0)}")
            return self.block(head, item, trips=trips, start=start)
        return self.block(head, item, trips=trips)

    def sweep(self) -> Lines:
        """Does the same to each element of long arrays that may overlap, as vector code would."""
        if self.frame.trips > 4:
            return []
        self.spend(VALUE_COST)
        kind = self.pick([each for each in self.primitives if each in NUMBERS])
        arrays = [each.name for each in self.frame.variables if each.is_writable
                  and each.type.length == LONG_ARRAY and each.type.parts[0] is kind]
        items, total, offset = self.fresh("items"), self.fresh("total"), self.fresh("offset")
        arrays += [items, f"{items}Alias"]
        body = [f"{self.pick(arrays)}[{self.pick(['at', 'at', f'at + {offset}'])}] = "
                + self.lanewise(kind, arrays, offset, 2) for _ in range(self.between(0, 2))]
        if self.chance(0.3):
            cell, other = f"{self.pick(arrays)}[at]", self.lanewise(kind, arrays, offset, 1)
            body.append(f"if {cell} {self.pick(COMPARISONS)} {other} {{ {cell} = {other} }}")
        if kind is not INT8 and (not body or self.chance(0.3)):
            term, left, right = (self.lanewise(kind, arrays, offset, self.between(0, 2))
                                 for _ in range(3))
            body.append(self.reducing(total, term, kind) if kind in INTEGERS and self.chance(0.5)
                        else self.summing(total, term, f"{left} {self.pick(COMPARISONS)} {right}"))
        last = LONG_ARRAY - self.between(0 if self.is_reckless() else 3, 9)
        first = self.between(2, 5)
        span = self.pick([f"{first} to {last}"] * 2 + [f"{last} to {first} : -1"])
        base = self.value(kind, 0)
        if kind in INTEGERS and self.chance(0.9):
            base = f"{base} % {self.pick([100, 100, 100, 46340, 2**26])}"
        seed = f"{base} + Int32(at * {self.literal(INT)}) % {self.pick([11, 1001])}"
        return [f"var {items}: {kind.name}[] = [{LONG_ARRAY} fill {self.element(kind, 0)}]",
                f"for var at: int = 0 to {LONG_ARRAY - 1} {{ {items}[at] = "
                f"{CONVERSIONS[kind]}({seed}) }}",
                f"var {items}Alias := {items}{self.pick(['', '.copy()'])}",
                f"var {total}: {kind.name}, {offset}: int = 0, {self.value(INT, 0)} % 3",
                *braces(f"for var at: int = {span}", body),
                f"trace ^= Int64({total})",
                *(f"for var item in {each} {{ trace = Int64(trace * 31 + Int64(item * 64)) }}"
                  for each in arrays)]

    def reducing(self, total: str, term: str, kind: Type) -> str:
        return self.pick([f"{total} {self.pick('^|&')}= {term}",
                          f"{total} = {CONVERSIONS[kind]}({total} + {term})",
                          f"if {term} {self.pick(COMPARISONS)} {total} {{ {total} = {term} }}"])

    def summing(self, total: str, term: str, test: str) -> str:
        return self.pick([f"{total} += {term}", f"{total} += {term}", f"{total} += Int32({test})",
                          f"{total} = Int32({total} + {term})", f"{total} -= {term}",
                          f"if {test} {{ {total} += {self.pick([term, '1'])} }}"])

    def sweep_rows(self) -> Lines:
        """Indexes a list by sums and products of two counters, as loop versioning looks for."""
        if self.frame.trips > 1:
            return []
        self.spend(VALUE_COST)
        cells, width = self.fresh("cells"), self.fresh("width")
        shift = self.pick(["0"] * 3 + ["-7", "2147483620"]) if self.is_reckless() else "0"

        def cell() -> str:
            column = self.pick(["at", "at", "(at + 1)", "(at - low)", "(12 - at)", "(low + at)"])
            index = self.pick([f"row * {width} + {column}", f"{column} * {width} + row",
                               f"{column} + row * 3", f"({column} << 2) + row",
                               f"Int32({column} * {width} + row)", f"90 - row + {column}"])
            return f"{cells}[{index} + {width}Shift - {self.pick([f'{width}Shift'] * 3 + ['0'])}]"

        span = self.pick(["low to 11", "low to row", "low to < 12 : 2", "11 to low : -1"])
        body = [f"{cell()} = ({cell()} + {cell()} * 3) % 1001" for _ in range(self.between(1, 2))]
        return [f"var {cells}: int[] = [{self.pick([200] * 7 + [150])} fill 1]",
                f"var {width}, {width}Shift := {cells}.length() % 3 + 10, {cells}[0] * {shift}",
                *braces("for var row: int = 0 to 11",
                        [f"var low := row % {self.between(1, 4)}",
                         *braces(f"for var at: int = {span}", body)]),
                f"for var item in {cells} {{ trace = Int64(trace * 31 + item) }}"]

    def sweep_dyns(self) -> Lines:
        """Sums over a list of dyn until that is compiled, and then puts another kind in it."""
        if self.frame.trips > 1:
            return []
        self.spend(VALUE_COST)
        self.has_hot_loop = True
        items, total, limit = self.fresh("items"), self.fresh("total"), self.fresh("limit")

        def term(depth: int) -> str:
            if depth == 0 or self.chance(0.3):
                return self.pick([f"{items}[at]"] * 4 + [f"{items}[at - 1]", limit, "2", "3"])
            return f"({term(depth - 1)} {self.pick('+-*')} {term(depth - 1)})"

        test = f"{items}[at] {self.pick(COMPARISONS)} {term(1)}"
        kind = self.pick([NUMBER, NUMBER, INT, INT64, DECI])
        seed = f"Int64(at * {self.literal(self.pick([INT8, INT8, INT]))} + {self.literal(INT)})"
        body = [self.summing(total, term(2), test) if kind in (NUMBER, DECI)
                else self.summing(total, "2", test)]
        rounds = [f"if round == 150 {{ {items}[{self.between(0, 44)}] = {self.literal(NUMBER)} }}",
                  f"var {total}: {kind.name}, {limit}: dyn = 0, {items}[round % 3]",
                  *braces(f"for var at: int = 1 to {LONG_ARRAY - 1}", body),
                  f"trace = Int64(trace * 31 + {self.helper('digest')}(String({total})))"]
        return [f"var {items}: dyn[] = [{LONG_ARRAY} fill 0]",
                f"for var at: int = 0 to {LONG_ARRAY - 1} {{ if at * at % 7 < {self.between(0, 5)} "
                f"{{ {items}[at] = {seed} }} else {{ {items}[at] = {seed} * 0.3 }} }}",
                *braces("for var round: int = 1 to 160", rounds)]

    def lanewise(self, kind: Type, arrays: list[str], offset: str, depth: int) -> str:
        if depth == 0 or self.chance(0.2):
            index = self.pick(["at", "at", "at", "at + 1", "at - 2", f"at + {offset}",
                               f"at - {offset}"])
            other = self.pick([self.value(kind, -2), f"{CONVERSIONS[kind]}(at)"])
            return f"{self.pick(arrays)}[{index}]" if self.chance(0.7) else other
        left, right = (self.lanewise(kind, arrays, offset, depth - 1) for _ in range(2))
        if kind is DECI and self.chance(0.1):
            return f"{self.helper('math::sqrt')}(Decimal({left}))"
        if self.chance(0.15):
            return f"({left} {self.pick(COMPARISONS)} {right} ? {left} : {right})"
        if kind not in INTEGERS:
            return f"({left} {self.pick('+-*/')} {right})"
        if kind is not INT8 and self.chance(0.15):
            return f"({at_run_time(left)} {self.pick(['<<', '>>', '>>>'])} {self.between(0, 31)})"
        conversion = CONVERSIONS[kind] if kind is INT8 or self.chance(0.4) else ""
        return f"{conversion}({at_run_time(left)} {self.pick(OPERATORS)} {right})"

    def fuelled(self, head: str, *variables: Variable) -> Lines:
        """A loop that might not end by itself."""
        fuel, trips = self.fresh("fuel"), self.between(2, 5)
        start = [f"if {fuel} == 0 {{ break }}", f"{fuel} -= 1"]
        return [f"var {fuel} := {trips}", *self.block(head, *variables, trips=trips, start=start)]


Writer = Callable[[Statements], Lines]

WALKABLE = (Shape.ARRAY, Shape.LIST, Shape.MAP)
ALWAYS: list[Writer] = [Statements.declare, Statements.assign, Statements.update, Statements.invoke]
SIMPLE: list[Writer] = [*ALWAYS, Statements.show, Statements.rotate, Statements.change_text,
                        Statements.change_collection, Statements.link, Statements.leave,
                        Statements.pause, Statements.pass_through_dyn, Statements.narrow]
COMPOUND: list[Writer] = [Statements.switch, Statements.follow_link, Statements.count,
                          Statements.count, Statements.count, Statements.count_to_limit,
                          Statements.count_wildly, Statements.repeat, Statements.walk,
                          Statements.sweep, Statements.sweep_rows, Statements.sweep_dyns,
                          Statements.defer]
