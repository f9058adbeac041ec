"""What every format of games is opened as: named columns, which are read some rows at a time."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Any, NamedTuple

from ttt_fast.storage.games.columns import required_layout
from ttt_fast.storage.parquet import Footer
from ttt_fast.storage.paths import PathLike

Values = Any  # some of a column: a list, or an Arrow array
ROWS_AT_ONCE = 256  # as Python objects: so few that they stay in the CPU's cache
_ROWS_A_CHUNK = 8192


class Chunk(NamedTuple):
    rows: Sequence[Any]  # each one's number, as a message should give it; or the name of its file
    columns: dict[int, Values]


Part = Callable[[Sequence[int]], Iterable[Chunk]]  # reads those columns of some of the rows


@dataclass
class Table:
    path: PathLike
    header: Sequence[str]
    parts: list[Part] = field(default_factory=list)  # which can be read side by side
    size: tuple[int, int] | None = None  # of the board, if the format gives that and nothing more
    footer: Footer | None = None
    ours: bool = False  # untouched since we wrote it, so page checksums vouch for its games
    rows: int = 0  # known only for Parquet

    def __post_init__(self) -> None:
        self.layout = required_layout(self.path, self.header)

    def where(self, row: Any) -> str:
        return row if isinstance(row, str) else f"{self.path}, row {row}"


def gathered(part: Part) -> Part:
    """Joins the small chunks of lists that `part` gives."""

    def read(columns: Sequence[int]) -> Iterator[Chunk]:
        chunks = iter(part(columns))
        for rows, values in chunks:
            rows = list(rows)
            while len(rows) < _ROWS_A_CHUNK and (more := next(chunks, None)):
                rows += more.rows
                for column in columns:
                    values[column] += more.columns[column]
            yield Chunk(rows, values)

    return read


def transposed(rows: Sequence[Sequence[Any]], columns: Iterable[int]) -> dict[int, Values]:
    return {column: list(map(itemgetter(column), rows)) for column in columns}
