"""What a user should know about a folder of games before trusting its counts."""

import json
from collections import Counter
from collections.abc import Iterator

from ttt_fast.storage.folder import run_of
from ttt_fast.storage.games.files import GameFiles


def warnings_about(files: GameFiles) -> Iterator[str]:
    path = files.path
    if files.skipped:
        more = f" and {len(files.skipped) - 1} more" if len(files.skipped) > 1 else ""
        yield f"left out {min(files.skipped)}{more}: in a folder, names that begin with _ are not read"
    # Another program's copy keeps the footer of one part, even if it merged many. So its own rows are what count.
    ranges = Counter(
        (
            json.dumps(run_of(footer)),
            footer.get("first_game"),
            footer.get("games", 0) if footer.get("distinct") else table.rows,
        )
        for table in files.tables
        if (footer := table.footer)
    )
    found: Counter[str] = Counter()
    for run, _, games in ranges:
        found[run] += games
    planned = {run: json.loads(run).get("run_games", 0) for run in found}
    if (runs := len(found) + any(not table.footer for table in files.tables)) > 1:
        yield f"{path} mixes {runs} runs; all their games are counted together"
    if any(copies > 1 for copies in ranges.values()) or any(
        0 < planned[run] < found[run] for run in found if len(files.tables) > 1
    ):
        yield f"{path} holds some parts twice, and their games count twice"
    for run, games in found.items():
        if games < planned[run]:
            yield (
                f"{path} is incomplete: it has {games:,} of a run's {planned[run]:,} games; "
                "`ttt simulate --resume` finishes a folder"
            )
