"""A table from JSON Lines, or from a JSON array. Each object is a row, and so is each bare list of moves."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, compress, islice, repeat
from typing import Any

from ttt_fast.errors import InputError, TooLargeError, quoted
from ttt_fast.storage.games.columns import layout_of
from ttt_fast.storage.games.table import ROWS_AT_ONCE, Chunk, Table, gathered
from ttt_fast.storage.paths import PathLike
from ttt_fast.storage.text_files import FENCE, open_text

MAX_DOCUMENT = 30_000_000  # characters. It is parsed whole, into objects of up to ten times its size.
_CHARACTERS_AT_ONCE = 1 << 14
_RECORDS_FOR_THE_HEADER = 10_000


def open_json(path: PathLike) -> Table:
    document = _document(path)

    def records() -> Iterator[tuple[Sequence[int], list[Any]]]:
        for numbers, items in _lines(path) if document is None else _in_chunks(list(document)):
            yield numbers, [item if type(item) is dict else {"moves": item} for item in items]

    first = islice(chain.from_iterable(objects for _, objects in records()), _RECORDS_FOR_THE_HEADER)
    header = list(dict.fromkeys(chain.from_iterable(first)))
    table = Table(path, header or ["moves"])

    def read(columns: Sequence[int]) -> Iterator[Chunk]:
        for numbers, objects in records():
            new = set().union(*objects).difference(header)
            if new and layout_of([*header, *new]) != table.layout:
                raise InputError(
                    f"{path} has the key {quoted(min(new))} near row {numbers[0]}, "
                    f"and not in its first {_RECORDS_FOR_THE_HEADER:,} rows: give it to the first row too, as null"
                )
            yield Chunk(numbers, {at: list(map(dict.get, objects, repeat(header[at]))) for at in columns})

    table.parts.append(gathered(read))
    return table


def _parsed(path: PathLike, text: str, line: int = 1) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"{path}, line {line + error.lineno - 1}: this is not JSON: {error.msg}") from None
    except (RecursionError, ValueError) as error:
        raise InputError(f"{path}, line {line}: {error}") from None


def _is_content(line: str) -> bool:
    return not (line.isspace() or line.startswith(FENCE))


def _in_chunks(items: list[Any]) -> Iterator[tuple[Sequence[int], list[Any]]]:
    for first in range(0, len(items), ROWS_AT_ONCE):
        yield range(first + 1, first + 1 + len(some := items[first : first + ROWS_AT_ONCE])), some


def _lines(path: PathLike) -> Iterator[tuple[Sequence[int], list[Any]]]:
    """Many lines are parsed as one array, which is much quicker. If that fails, each is parsed alone."""
    with open_text(path) as file:
        done = 0
        while lines := file.readlines(_CHARACTERS_AT_ONCE):
            numbers: Sequence[int] = range(done + 1, (done := done + len(lines)) + 1)
            items = _value_of(f"[{','.join(lines)}]") or []
            if len(items) != len(lines):
                kept = list(map(_is_content, lines))
                numbers, lines = list(compress(numbers, kept)), list(compress(lines, kept))
                items = [_parsed(path, line.rstrip(), number) for number, line in zip(numbers, lines, strict=True)]
            if items:
                yield numbers, items


def _document(path: PathLike) -> Iterable[Any] | None:
    """The rows, if the whole file is one JSON value. None if its first line is a whole value, and more follows."""
    with open_text(path) as file:
        lines = filter(_is_content, iter(lambda: file.readline(MAX_DOCUMENT + 1), ""))
        first, second = next(lines, "[]"), next(lines, "")
        if second and _value_of(first) is not None:
            return None
        file.seek(0)
        text = file.read(MAX_DOCUMENT + 1)
    if len(text) > MAX_DOCUMENT:
        raise TooLargeError(
            f"{path} is one JSON value of more than {MAX_DOCUMENT // 10**6} MB, which is the most that is read whole. "
            "Save it as JSON Lines, with a game on each line."
        )
    if FENCE in text:
        text = "\n".join(line * _is_content(line) for line in text.split("\n"))
    return _rows_in(_parsed(path, text or "[]"))


def _value_of(text: str) -> Any:
    """None unless it is whole JSON."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _rows_in(value: Any) -> Iterable[Any]:
    """An object is one game, or holds the games: in its only list, or each under its own name."""
    if isinstance(value, list):
        return [value] if value and isinstance(value[0], int) else value
    if isinstance(value, dict) and not layout_of(list(value)):
        lists = [each for each in value.values() if isinstance(each, list)]
        if isinstance(games := value.get("games", lists[0] if len(lists) == 1 else None), list):
            return games
        if all(isinstance(each, dict) for each in value.values()):
            return value.values()
    return [value]
