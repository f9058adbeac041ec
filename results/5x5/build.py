"""Rebuilds README.md and named.parquet in this folder. It takes about half an hour.

python results/5x5/build.py
"""

from contextlib import suppress
from itertools import product
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

import ttt_fast

NAMES = ["intermediate", "weighted", "weighted-lowest", "expert", "strong", "tuned"]
WORDS = """# The named strategies on 5x5, with k=4

X's wins / O's wins in 100 games, from `ttt exact X O --size 5x5 -k 4`. The rest are draws, as perfect play is. Nothing
is sampled. A figure is 0 only if that can never happen. `weighted-parity` is for 3x3 alone.

{table}

`python results/5x5/build.py` makes this page, and `named.parquet` with the odds in full.
"""


def in_100(chance: float) -> str:
    return "0" if not chance else "<0.01" if chance < 5e-5 else f"{100 * chance:.2f}"


def build(folder: Path) -> None:
    odds = {}
    for x, o in product(NAMES, NAMES):
        with suppress(ttt_fast.TooLargeError):
            odds[x, o] = ttt_fast.exact(x, o, size="5x5", k=4).rates
    texts = {match: f"{in_100(rates.x)} / {in_100(rates.o)}" for match, rates in odds.items()}
    rows = [["X, down; O, across", *(f"`{o}`" for o in NAMES)], ["---"] * (1 + len(NAMES))]
    rows += [[f"`{x}`", *(texts.get((x, o), "does not fit") for o in NAMES)] for x in NAMES]
    (folder / "README.md").write_text(WORDS.format(table="\n".join(f"| {' | '.join(row)} |" for row in rows)))
    records = [
        {"x": x, "o": o, "rates_x": rates.x, "rates_draw": rates.draw, "rates_o": rates.o}
        for (x, o), rates in odds.items()
    ]
    pq.write_table(pa.Table.from_pylist(records), folder / "named.parquet")


if __name__ == "__main__":
    build(Path(__file__).parent)
