"""Several strategies and their names. A pattern such as `subs/*.py:choose` enters a bot from each file."""

import glob
import os
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from typing import Any

from ttt_fast.bots.finding import BotName, names_a_bot, read_bot_name
from ttt_fast.bots.loading import COMMANDS, Strategy
from ttt_fast.errors import InputError

Entrants = Strategy | Sequence[Strategy] | Mapping[str, Strategy]


def read_entrants(given: Any, names: Sequence[str] | None = None) -> tuple[list[Strategy], list[str | None]]:
    """The strategies, and the name that each was given, if any."""
    if isinstance(given, Mapping):
        given, names = list(given.values()), list(given) if names is None else names
    strategies = list(given) if isinstance(given, list | tuple) else [given]
    entered: list[tuple[Strategy, str | None]] = []
    for strategy in strategies:
        matched = _entrants_in(strategy)
        entered += matched.items() if matched else [(strategy, None)]
    if names is None:
        return [strategy for strategy, _ in entered], [name for _, name in entered]
    texts = [str(name).strip() for name in (names.split(",") if isinstance(names, str) else names)]
    if len(texts) != len(entered):
        raise InputError(f"give one name for each strategy: there are {len(texts)} for {len(entered)}")
    if wrong := [text for text in texts if not text or texts.count(text) > 1]:
        raise InputError(f"the name {wrong[0]!r} is given twice" if wrong[0] else "a name cannot be empty")
    return [strategy for strategy, _ in entered], list(texts)


def _entrants_in(strategy: Any) -> dict[BotName, str] | None:
    """The bot of each file that it matches, with its name. None unless the strategy is a pattern."""
    text = strategy.strip() if isinstance(strategy, str) else ""
    if text.lower().startswith(COMMANDS) or not names_a_bot(text):
        return None
    bot = read_bot_name(text)
    if not bot.is_pattern:
        return None
    pattern, adapters = bot.source, {Path(source).resolve() for source in bot.sources[1:]}
    found = map(Path, sorted(glob.glob(os.path.expanduser(pattern), recursive=True), key=_by_numbers))
    paths = [path for path in found if path.is_file() and path.name != "__init__.py" and path.resolve() not in adapters]
    if not paths:
        raise InputError(f"no file matches {pattern}")
    stems = tuple(path.stem for path in paths)
    return {replace(bot, source=str(path), rivals=stems): name for path, name in zip(paths, _names(paths), strict=True)}


def _by_numbers(text: str) -> list[Any]:
    """A key by which step2 sorts before step10, as checkpoints must for their curve."""
    return [int(part) if at % 2 else part for at, part in enumerate(re.split("([0-9]+)", text))]


def _names(paths: list[Path]) -> list[str]:
    """A file's stem. If that is not its own, the folders in which the paths differ, and if need be its stem too."""
    stems, folders = Counter(path.stem for path in paths), Counter(path.parent for path in paths)
    parents = [path.parent.parts for path in paths]
    head = _shared_length(parents)
    tail = _shared_length([parts[head:][::-1] for parts in parents])
    names = []
    for path, parts in zip(paths, parents, strict=True):
        own = parts[head : len(parts) - tail] if stems[path.stem] > 1 else ()
        names.append("/".join(own if own and folders[path.parent] == 1 else (*own, path.stem)))
    return names


def _shared_length(paths: list[tuple[str, ...]]) -> int:
    """The number of parts with which they all begin."""
    return len(list(takewhile(lambda parts: len(set(parts)) == 1, zip(*paths, strict=False))))
