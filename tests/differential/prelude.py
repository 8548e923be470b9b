"""The declarations that a generated program may need, by the name that it asks for."""

from statements import LONGEST_TEXT

PRELUDE = {
    "Err": "bring Err",
    "collections": "bring collections",
    "math": "bring math",
    "sys": "bring sys",
    "task": "bring task",
    "text": "bring text",
    "box": "fun box(value: dyn) -> dyn { return value }",
    "tame": ("fun tame(n: dyn) -> dyn "
             "{ if n > 3000000000 || n < -3000000000 { return n * 0.5 } return n }"),
    "clip": (f"fun clip(s: str) -> str {{ if text::length(s) > {LONGEST_TEXT} "
             "{ return text::slice(s, 3, 12) } return s }"),
    "digest": ("fun digest(s: str) -> int { var h := 0 "
               "for var c in s { h = Int32(h * 31 + Int32(c)) } return h }"),
    "same": "fun same<T>(value: T) -> T => value",
    "choose": "fun choose<T>(first: bool, a: T, b: T) -> T { return first ? a : b }",
    "apply": "fun apply<A, R>(argument: A, change: [(A) -> R]) -> R => change(argument)",
    "exchange": "fun exchange<T>(inout a: T, inout b: T) -> nthg { a, b = b, a }",
    "maybe": "fun maybe<T>(has: bool, value: T) -> T? { if has { return value } return null }",
    "attempt": ("fun attempt<T>(works: bool, value: T) -> T, Err::Result "
                '{ if works { return value } return Err::error("no") }'),
    "spell": 'fun spell(template: Template) -> str => $"{template.values}{template.pieces}"',
    "Pair": "type Pair<A, B = int> = {first: A, second: B}",
    "Chain": """type Chain<T> = End | Link(item: T, rest: Chain<T>)
fun lastOf<T>(chain: Chain<T>, otherwise: T) -> T {
  switch chain {
    case End: return otherwise
    case Link(item, rest): return lastOf(rest, item)
  }
}""",
    "Cell": """class Cell<T> {
  var held: T
  init(held: T) { self.held = held }
  swap(next: T) -> T { var old := held held = next return old }
  mapped<U>(change: [(T) -> U]) -> Cell<U> => new Cell<U>(change(held))
  toString() -> str => $"cell of {held}"
}
class Sticky<T> extends Cell<T> {
  swap(next: T) -> T => held
}""",
    "Repeat": """class Repeat<T> {
  var item: T
  init(item: T) { self.item = item }
  _next(inout done: int) -> T, bool { return item, (done += 1) <= 3 }
  _leave() -> nthg { trace ^= 5 }
}""",
    "Shelf": """class Shelf<T> {
  var items: T[]
  init(items: T[]) { self.items = items }
  _items() -> T[] => items
}""",
}
