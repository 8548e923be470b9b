"""Inserts 100,000 rows into a file in one transaction, then reads them back."""

import sqlite3


def main() -> None:
    db = sqlite3.connect("rows.db")
    db.execute("CREATE TABLE people (id INTEGER PRIMARY KEY, name TEXT, score REAL)")
    with db:
        db.executemany("INSERT INTO people VALUES (?, ?, ?)",
                       ((id, f"person {id}", id * 0.5) for id in range(1, 100001)))

    total = 0.0
    for id, name, score in db.execute("SELECT id, name, score FROM people"):
        total += id + len(name) + score
    print(int(total))


main()
