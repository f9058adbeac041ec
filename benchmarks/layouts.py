"""`ttt best --games` on a million random 3x3 games, in each layout and format that another program might write."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing

import duckdb
from harness import TTT, cost

import ttt_fast

FORMATS = ("Parquet", "CSV", "SQLite", "JSON Lines")
_CELLS = f"list_filter([{', '.join(f'move{number}' for number in range(1, 10))}], lambda c: c is not null)"
_LISTS = f"(select row_number() over () as game, {_CELLS} as cells, ['draw', 'X', 'O'][winner + 1] as winner from g)"
LAYOUTS = {
    "a column for each move": "select * from g",
    "`moves`, as text": "select game, array_to_string([chr(97 + c % 3) || (c // 3 + 1) for c in cells], ' ') as moves, "
    f"winner from {_LISTS}",
    "`moves`, as a list": f"select game, cells as moves, winner from {_LISTS}",
    "`moves`, as objects": "select game, [{'action': c, 'player': ['O', 'X'][i % 2 + 1]} for c, i in cells] as moves, "
    f"winner from {_LISTS}",
    "a row for each move": "select game, generate_subscripts(cells, 1) as ply, unnest(cells) as move, winner "
    f"from {_LISTS}",
}


def written(query: str) -> list[str]:
    """A file for each of FORMATS. In CSV and SQLite, a list is JSON text."""
    table = duckdb.sql(query)
    table.write_parquet("games.parquet")
    duckdb.sql(f"copy ({query}) to 'games.jsonl'")
    is_nested = "moves" in table.columns and str(table["moves"].types[0]) != "VARCHAR"
    flat = table.select("game, to_json(moves)::text as moves, winner") if is_nested else table
    flat.write_csv("games.csv")
    with closing(sqlite3.connect("games.db")) as database, database:
        database.execute("drop table if exists games")
        database.execute(f"create table games ({', '.join(flat.columns)})")
        database.executemany(f"insert into games values ({', '.join('?' * len(flat.columns))})", flat.fetchall())
    return ["games.parquet", "games.csv", "games.db", "games.jsonl"]


def rows() -> Iterator[tuple[str, ...]]:
    ttt_fast.simulate("random", n="1M", seed=1, out="own.parquet")
    duckdb.sql("create or replace view g as from 'own.parquet'")
    right = ttt_fast.best(games="own.parquet").to_dict()["moves"]
    for name, query in LAYOUTS.items():
        files = written(query)
        assert all(ttt_fast.best(games=file).to_dict()["moves"] == right for file in files)
        yield name, *(str(cost(*TTT, "best", "--games", file)) for file in files)
