"""What every part of the report uses."""

from collections.abc import Iterable, Sequence
from typing import Any

import pyarrow.parquet as pq

import ttt_fast

Fields = dict[str, Any]


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in [header, ["---"] * len(header), *rows])


def keep(name: str, result: Any, picture: bool = False) -> Any:
    pq.write_table(result.to_arrow(), f"{name}.parquet", compression="zstd")
    if picture:
        ttt_fast.plot(result, f"{name}.png", force=True)
    return result
