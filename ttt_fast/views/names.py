"""Short labels for long names, which keep what tells the names apart. Standard library only."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import reduce
from itertools import groupby
from operator import and_

from ttt_fast.views.wording import one_line

_LONGEST_KEPT = 12  # characters that all the names share


def short_names(names: Iterable[str], width: int = 60) -> dict[str, str]:
    """In a name wider than `width`, long stretches that all the names share become "...". What differs is never cut."""
    words = {name: re.findall(r"[^\W\d_]+|[\d.]+|.", one_line(name)) for name in names}
    shared = reduce(and_, map(Counter, words.values()))

    def shortened(its_words: list[str]) -> str:
        stretches = ((is_shared, "".join(run)) for is_shared, run in groupby(its_words, lambda word: word in shared))
        return "".join(
            f"{text[:4]}...{text[-5:]}" if is_shared and len(text) > _LONGEST_KEPT else text
            for is_shared, text in stretches
        )

    whole = {name: "".join(its_words) for name, its_words in words.items()}
    short = {name: shortened(words[name]) if len(text) > width else text for name, text in whole.items()}
    return short if len(set(short.values())) == len(short) > 1 else whole
