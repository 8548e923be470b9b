#!/usr/bin/env python3
"""The reducer keeps what a fault needs, and nothing else."""

import unittest

from reducer import reduce

PROGRAM = """var a: int = 7
var b: int = 9
for var i: int = 0 to 3 {
  if (b > 2) {
    println(Int64(((b * 3) + (a % (i | 5)))))
  }
  b += 1
}
"""


class Reducer(unittest.TestCase):
    def test_drops_lines_blocks_and_operands(self) -> None:
        def is_faulty(source: str) -> bool:
            return all(part in source for part in ("var a", "println(", "(a % "))

        self.assertEqual(reduce(PROGRAM, is_faulty).split(),
                         "var a: int = 7 println((a % 1))".split())


if __name__ == "__main__":
    unittest.main()
