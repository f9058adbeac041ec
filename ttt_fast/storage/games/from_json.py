"""A table from JSON Lines, or from a JSON array. Each object is a row, and so is each bare list of moves."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, repeat
from typing import Any

from ttt_fast.errors import InputError, TooLargeError, quoted
from ttt_fast.storage.games.columns import layout_of
from ttt_fast.storage.games.table import Chunk, Table
from ttt_fast.storage.paths import PathLike
from ttt_fast.storage.text_files import FENCE, open_text

MAX_DOCUMENT = 30_000_000  # characters. It is parsed whole, into objects of up to ten times its size.
_RECORDS_AT_ONCE = 64  # so few that they are gone before Python's garbage collector looks at them
_RECORDS_FOR_THE_HEADER = 10_000
Numbered = tuple[int, dict[str, Any]]


def open_json(path: PathLike) -> Table:
    document = _document(path)

    def records() -> Iterator[Numbered]:
        items = _lines(path) if document is None else enumerate(document, 1)
        return ((number, item if isinstance(item, dict) else {"moves": item}) for number, item in items)

    header = list(dict.fromkeys(chain.from_iterable(each for _, each in islice(records(), _RECORDS_FOR_THE_HEADER))))
    table = Table(path, header or ["moves"])

    def read(columns: Sequence[int]) -> Iterator[Chunk]:
        remaining = records()
        while some := list(islice(remaining, _RECORDS_AT_ONCE)):
            numbers, objects = zip(*some, strict=True)
            new = set().union(*objects).difference(header)
            if new and layout_of([*header, *new]) != table.layout:
                raise InputError(
                    f"{path} has the key {quoted(min(new))} near row {numbers[0]}, "
                    f"and not in its first {_RECORDS_FOR_THE_HEADER:,} rows: give it to the first row too, as null"
                )
            yield Chunk(numbers, {at: list(map(dict.get, objects, repeat(header[at]))) for at in columns})

    table.parts.append(read)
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


def _lines(path: PathLike) -> Iterator[tuple[int, Any]]:
    with open_text(path) as file:
        for number, line in enumerate(file, 1):
            if _is_content(line):
                yield number, _parsed(path, line.rstrip(), number)


def _document(path: PathLike) -> Iterable[Any] | None:
    """The rows, if the whole file is one JSON value. None if its first line is a whole value, and more follows."""
    with open_text(path) as file:
        lines = filter(_is_content, iter(lambda: file.readline(MAX_DOCUMENT + 1), ""))
        first, second = next(lines, "[]"), next(lines, "")
        if second and _is_whole(first):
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


def _is_whole(line: str) -> bool:
    try:
        json.loads(line)
    except (ValueError, RecursionError):
        return False
    return True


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
