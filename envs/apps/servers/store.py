"""The episode's database, for the programs that we wrote on a framework."""

import csv
import io
import sqlite3
from contextlib import closing


def query(sql, *values):
    with closing(sqlite3.connect("site.sqlite3")) as connection, connection:
        connection.row_factory = sqlite3.Row
        return [dict(row) for row in connection.execute(sql, values)]


def column(table, name):
    return sorted({row[name] for row in query(f"select {name} from {table}")})


def insert(table, **values):
    marks = ", ".join("?" * len(values))
    (row,) = query(
        f"insert into {table} ({', '.join(values)}) values ({marks}) returning id", *values.values()
    )
    return row["id"]


def update(table, number, **values):
    query(f"update {table} set {' = ?, '.join(values)} = ? where id = ?", *values.values(), number)


def as_csv(rows, columns):
    writer = csv.DictWriter(text := io.StringIO(), columns, extrasaction="ignore")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()
