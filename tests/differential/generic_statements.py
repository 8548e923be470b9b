"""Writes statements that take variants apart, pass failures up, and use the collections."""

from collections.abc import Callable

from context import Variable
from generic_expressions import CASES, CLOSURE_COST, ORDERED, GenericExpressions
from kinds import BOOL, CHAR, INT, INTEGERS, RESULT, STR, Shape, Type
from statements import Lines, braces, declared

KEYS = [*INTEGERS, BOOL, CHAR, STR]


class GenericStatements(GenericExpressions):
    def __init__(self, seed: int):
        super().__init__(seed)
        self.local_types: Lines = []  # Each is for one statement, but stands at the top level.
        simple: list[Callable[[], Lines]] = [self.exchange, self.use_optional, self.use_defaults,
                                             self.use_map]
        compound: list[Callable[[], Lines]] = [self.match, self.match, self.use_keys, self.walk_set,
                                               self.walk_deque, self.drain_heap, self.walk_class,
                                               self.walk_sorted, self.downcast]
        self.simple += [*self.some(simple, self.variety * 3), self.pass_up]
        self.compound += self.some(compound, self.variety * 3)

    def note(self, shown: str) -> str:
        """Folds the text of an expression into `trace`."""
        return f'trace = Int64(trace * 31 + {self.helper("digest")}($"{{{shown}}}"))'

    def observe(self, variable: Variable) -> Lines:
        if any(each.shape in (Shape.OPTIONAL, Shape.VARIANT) for each in variable.type.holds):
            return [self.note(variable.name)]
        return super().observe(variable)

    def can_fail(self) -> bool:
        return RESULT in (self.frame.results or [])

    def finish(self) -> str:
        if self.frame.results and self.can_fail() and self.chance(0.4):
            return f"return {self.attempt(self.frame.results[0], 1)}"
        return super().finish()

    def statements(self, count: int) -> Lines:
        return (self.pass_up() if self.chance(0.5) else []) + super().statements(count)

    def pass_up(self) -> Lines:
        if not self.can_fail():
            return []
        kind = self.printable()
        call = f"({self.attempt(kind, 1)} or return)"
        return [self.receive([Variable(self.fresh("v"), kind)], call)]

    def exchange(self) -> Lines:
        kind = self.pick(self.types)
        first, second = (self.place(kind, -1, to_write=True, to_lend=True) for _ in range(2))
        return [f"{self.helper('exchange')}({first}, {second})"] if first and second else []

    def use_optional(self) -> Lines:
        """An optional goes where its value is wanted."""
        found = self.variable(lambda each: each.type.shape is Shape.OPTIONAL)
        target = found and self.place(found.type.other, -2, to_write=True)
        if not found or not target:
            return []
        store = f"{target} = {found.name}"
        return [store if self.is_reckless() else f"if {found.name} != null {{ {store} }}"]

    def use_defaults(self) -> Lines:
        name, record = self.fresh("Ticket"), self.fresh("ticket")
        fields = {field: self.pick(self.primitives) for field in ["type", "to", "plain"]}
        defaults = {field: self.pick([each for each in kind.literals if "/" not in each])
                    for field, kind in fields.items()}
        body = ", ".join(f"{field}: {fields[field].name} = {defaults[field]}" for field in fields)
        self.local_types.append(f"type {name} = {{{body}, tags: int[] = [1]}}")
        given = ", ".join(f"{field}: {self.exact(fields[field], 1)}"
                          for field in self.some(list(fields), 0.4))
        return [f"var {record}: {name}" + f" = {{{given}}}" * bool(given),
                f"{record}.tags.push({self.value(INT, 1)})",
                self.note(f"{self.helper('box')}({record})"),
                self.receive([Variable(self.fresh("v"), fields["type"])], f"{record}.type")]

    def use_map(self) -> Lines:
        found = self.variable(lambda each: each.type.shape is Shape.MAP)
        if not found:
            return []
        kind, table = found.type.parts[0], found.name + self.pick(["", ".copy()"])
        call = f"{table}.getOrPut({self.key(found.type)}, {self.value(kind, 1)})"
        return [self.receive([Variable(self.fresh("v"), kind)], call)]

    def match(self) -> Lines:
        kind = next((each for each in self.types if each.shape is Shape.VARIANT), None)
        if not kind:
            return []
        subject, cases = self.exact(kind, 1), self.some(list(CASES), 0.8)
        if self.chance(0.3):
            pattern, fields = self.pattern(kind, self.pick(list(CASES)))
            return self.block(f"if {subject} is {pattern} && {self.exact(BOOL, 1)}", *fields)
        body: Lines = []
        for case in cases:
            pattern, fields = self.pattern(kind, case)
            body += self.block(f"case {pattern}:", *fields)
        otherwise = self.block("default:") if len(cases) < len(CASES) else []
        return braces(f"switch {subject}", body + otherwise)

    def pattern(self, kind: Type, case: str) -> tuple[str, list[Variable]]:
        fields = [Variable(self.fresh("v"), kind.parts[i], is_writable=False) for i in CASES[case]]
        names = ", ".join(each.name for each in fields)
        return case + f"({names})" * bool(names), fields

    def downcast(self) -> Lines:
        found = self.variable(lambda each: each.type.shape is Shape.INSTANCE)
        if not found:
            return []
        heir, other = self.pick(self.classes), Variable(self.fresh("v"), found.type)
        subject = f"({found.name} as Base)"  # `self` may be of a class that is never the heir.
        test = "true" if self.is_reckless() else f"{subject} is {heir}"
        return self.block(f"if {test}", other,
                          start=[f"var {declared(other)} = {subject} as {heir}"])

    def use_keys(self) -> Lines:
        """Counts records or variants in a map."""
        name, table, key = self.fresh("Key"), self.fresh("table"), self.fresh("key")
        first, second = self.pick(KEYS), self.pick(KEYS)
        fields = f"a: {first.name}, b: {second.name}?"
        is_record = self.chance(0.5)
        body = f"{{{fields}}}" if is_record else f"Blank | Full({fields})"
        self.local_types.append(f"type {name} = {body}")
        lines = [f"var {table}: [{name}: int]", f"var {key}: {name}"]
        for _ in range(self.between(2, 4)):
            self.spend(3)
            a, b = self.exact(first, 0), self.pick(["null", self.exact(second, 0)])
            changes = ([f"{key}.a = {a}", f"{key} = {{a: {a}, b: {b}}}"] if is_record
                       else [f"{key} = {name}.Full({a}, {b})", f"{key} = {name}.Blank"])
            lines += [self.pick(changes), f"{table}[{key}] = ({table}.get({key}) ?? 0) + 1"]
        return [*lines, *[f"{table}.remove({key})"] * self.between(0, 1), self.note(table)]

    def walk_over(self, walked: str, element: Type, trips: int) -> Lines:
        item = Variable(self.fresh("v"), element, is_writable=False)
        return self.block(f"for var {item.name} in {walked}", item, trips=trips)

    def collection(self, kind: str, element: Type, argument: str,
                   calls: list[str]) -> tuple[str, Lines]:
        """Makes one and calls two of its methods. A `{}` in a call stands for an element."""
        name = self.fresh("items")
        self.spend(6)
        return name, [f"var {name} := new {self.helper(kind)}<{element.name}>({argument})",
                      *(f"{name}.{self.pick(calls).format(self.value(element, 1))}"
                        for _ in range(2))]

    def walk_set(self) -> Lines:
        element = self.pick(KEYS)
        name, lines = self.collection("collections::Set", element, self.list_of_values(element, 0),
                                      ["add({})", "add({})", "remove({})"])
        return [*lines, self.note(f"{name}.has({self.value(element, 0)})"),
                *self.walk_over(name, element, 5)]

    def walk_deque(self) -> Lines:
        element = self.printable()
        name, lines = self.collection("collections::Deque", element,
                                      self.list_of_values(element, 0),
                                      ["pushFront({})", "pushBack({})"])
        return [*lines, self.note(f"{name}.{self.pick(['popFront', 'popBack', 'front'])}()"),
                *self.walk_over(name, element, 5)]

    def drain_heap(self) -> Lines:
        element = self.pick(ORDERED)
        name, lines = self.collection("collections::Heap", element,
                                      f"fun(a, b) => a {self.pick('<>')} b", ["push({})"])
        item, more = Variable(self.fresh("v"), element), self.list_of_values(element, 0)
        return [*lines, f"for var each in {more} {{ {name}.push(each) }}",
                *self.block(f"while {name}.length() > 0", item, trips=5,
                            start=[f"var {item.name} := {name}.pop()"])]

    def walk_class(self) -> Lines:
        element = self.printable()
        if self.chance(0.5):
            walked = f"new {self.helper('Repeat')}({self.exact(element, 1)})"
        else:
            walked = f"new {self.helper('Shelf')}({self.list_of_values(element, 1)})"
        return self.walk_over(walked, element, 3)

    def walk_sorted(self) -> Lines:
        element, name = self.printable(), self.fresh("items")
        self.spend(6 * CLOSURE_COST)
        lines = [f"var {name} := {self.list_of_values(element, 1)}",
                 f"{name}.pushAll({self.pick([name, self.list_of_values(element, 0)])})",
                 f"{name}.sortByKey({self.short_closure([element], self.pick(ORDERED), 1)})"]
        return [*lines, self.note(f'{name}.join(", ")'), *self.walk_over(name, element, 6)]
