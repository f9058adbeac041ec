"""Why a recorded game cannot have been played, and what to know about a folder before trusting its counts."""

import json
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from ttt_fast.errors import InputError
from ttt_fast.files.folder import run_of
from ttt_fast.files.games.files import GameFiles
from ttt_fast.files.games.formats import own_games
from ttt_fast.files.games.table import Table
from ttt_fast.files.parquet import damaged_footer
from ttt_fast.game import NO_MOVE, OUTCOMES, Position

_GAMES_TRIED = 16
_SAID = "X won", "it is a draw", "O won", "one side won"  # by outcome, and then for DECIDED


def check_footer(start: Position, table: Table) -> None:
    """Checksums cover a file's pages, but not its footer. If that is wrong, the first games will not replay."""
    places = len(start.open_cells)
    if places != len(table.layout.each_move):
        raise damaged_footer(table.path)
    for moves, outcomes, _ in islice((games for part in table.parts for games in own_games(table, part, places)), 1):
        for game, outcome in zip(moves.T[:_GAMES_TRIED].tolist(), outcomes.tolist(), strict=False):
            if outcome not in range(3) or fault_in(start, game, outcome):
                raise damaged_footer(table.path)


def fault_in(position: Position, moves: list[int], stated_outcome: int) -> str | None:
    for number, cell in enumerate(moves, 1):
        if cell == NO_MOVE:
            if any(later != NO_MOVE for later in moves[number:]):
                return f"move{number} is empty, and a later move is not"
            break
        try:
            position = position.play(cell)
        except InputError as error:
            is_column = position.game.has_gravity and cell <= position.game.columns and cell in position.open_cells
            advice = (
                ". These numbers are cells: for columns, give each game as one text, such as 4453" if is_column else ""
            )
            return f"move{number}: {error}{advice}"
    if not position.result:
        return f"it has a winner, but its moves stop at {position} before the game is over"
    outcome = OUTCOMES.index(position.result)
    if outcome == stated_outcome:
        return None
    return (
        f"its winner says that {_SAID[stated_outcome]}, but by its moves {_SAID[outcome]}. "
        "As numbers, 1 is X, 2 or -1 is O and 0 is a draw, unless --marks gives three others. "
        "--columns winner= leaves the winners out"
    )


def warnings_about(files: GameFiles) -> Iterator[str]:
    path = files.path
    if files.skipped:
        more = f" and {len(files.skipped) - 1} more" if len(files.skipped) > 1 else ""
        yield f"left out {min(files.skipped)}{more}: in a folder, names that begin with _ are not read"
    parts = []
    for table in files.tables:
        if table.footer:
            # Another program's copy keeps the footer of one part, even if it merged many. So its own rows count.
            games = table.footer.get("games", 0) if table.footer.get("distinct") else table.rows
            parts.append((json.dumps(run_of(table.footer)), table.footer.get("first_game"), games))
    found = Counter[str]()
    for run, _, games in dict.fromkeys(parts):
        found[run] += games
    planned = {run: json.loads(run).get("run_games", 0) for run in found}
    runs = len(found) + (1 if len(parts) < len(files.tables) else 0)
    if runs > 1:
        yield f"{path} mixes {runs} runs; all their games are counted together"
    has_too_many = len(files.tables) > 1 and any(0 < planned[run] < found[run] for run in found)
    if has_too_many or len(set(parts)) < len(parts):
        yield f"{path} holds some parts twice, and their games count twice"
    for run, games in found.items():
        if games < planned[run]:
            yield (
                f"{path} is incomplete: it has {games:,} of a run's {planned[run]:,} games; "
                "`ttt simulate --resume` finishes a folder"
            )
