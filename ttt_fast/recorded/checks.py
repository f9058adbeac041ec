"""Checks that recorded games could have been played, and says why not."""

from itertools import islice

from ttt_fast.errors import InputError
from ttt_fast.game.position import OUTCOMES, Position
from ttt_fast.storage.game_rows import MISSING, Batch, Source
from ttt_fast.storage.parquet import damaged_footer, swap_winner_and_outcome

_GAMES_TRIED = 16


def check_footer(start: Position, source: Source) -> None:
    """Checksums cover a file's pages, but not its footer. If that is wrong, the first games will not replay."""
    if source.move_columns != len(start.open_cells):
        raise damaged_footer(source.path)
    for batch in islice((batch for piece in source.pieces for batch in piece(source.move_columns)), 1):
        for moves, outcome in zip(batch.moves.T[:_GAMES_TRIED].tolist(), batch.outcomes(), strict=False):
            if _fault(start, moves, int(outcome)):
                raise damaged_footer(source.path)


def check_possible(start: Position, batch: Batch) -> None:
    from ttt_fast.kernels.referee.replay import first_impossible  # imports numba, which our own files do not need

    if (game := first_impossible(start, batch.moves, batch.outcomes())) is not None:
        fault = _fault(start, batch.moves[:, game].tolist(), int(batch.outcomes(game)))
        raise InputError(
            f"{batch.path}, row {batch.rows[game]}: "
            f"an impossible game of {start.game} that {'XO'[start.first]} starts: {fault}"
        )


def _fault(position: Position, moves: list[int], outcome: int) -> str | None:
    """Why the game cannot have been played, if it cannot."""
    for number, cell in enumerate(moves, 1):
        if cell == MISSING:
            if any(later != MISSING for later in moves[number:]):
                return f"move{number} is empty, and a later move is not"
            break
        try:
            position = position.play(cell)
        except InputError as error:
            return f"move{number}: {error}"
    if not position.result:
        return f"its moves stop at {position}, before the game is over"
    winner, right = map(swap_winner_and_outcome, (outcome, OUTCOMES.index(position.result)))
    if winner == right:
        return None
    stated = "empty" if winner == MISSING else winner
    return f"winner is {stated}, but its moves make it {right} (0 is a draw, 1 X and 2 O)"
