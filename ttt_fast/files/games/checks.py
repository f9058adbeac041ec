"""Why a recorded game cannot have been played."""

from itertools import islice

from ttt_fast.errors import InputError
from ttt_fast.files.games.formats import own_games
from ttt_fast.files.games.table import Table
from ttt_fast.files.parquet import damaged_footer
from ttt_fast.game import NO_MOVE, OUTCOMES, Position
from ttt_fast.notation.moves import how_to_give_columns, play_cell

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


def fault_in(position: Position, moves: list[int], stated_outcome: int, one_based: bool = False) -> str | None:
    for number, cell in enumerate(moves, 1):
        if cell == NO_MOVE:
            if any(later != NO_MOVE for later in moves[number:]):
                return f"move{number} is empty, and a later move is not"
            break
        try:
            position = play_cell(position, cell)
        except InputError as error:
            written = [each + one_based for each in moves if each != NO_MOVE]
            return how_to_give_columns(written, position.game) or f"move{number}: {error}"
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
