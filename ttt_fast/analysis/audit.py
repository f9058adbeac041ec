"""Can a strategy be beaten, and how?"""

from ttt_fast.analysis.auditing.findings import Audit
from ttt_fast.analysis.auditing.proof import prove
from ttt_fast.errors import check_range, check_seconds
from ttt_fast.game import SIDES, O, Size, X, read_sides
from ttt_fast.interrupts import one_question
from ttt_fast.kernels.layers.layout import MAX_GRAPH_PLACES
from ttt_fast.notation.boards import Setting
from ttt_fast.players.loading import Strategy, players_of
from ttt_fast.players.player import MustBeAskedError

MAX_LIMIT = 100_000


@one_question()
def audit(
    strategy: Strategy,
    *,
    size: Size | None = None,
    k: int | None = None,
    first: str | None = None,
    limit: int = 20,
    side: str = "both",
    seconds: float = 10,
) -> Audit:
    """Proves a strategy unbeatable or shows how to beat it, on `side`: "x", "o" or "both".

    That needs a board of at most 20 cells, and a strategy that does not sample its moves. Otherwise it hunts for losses
    for `seconds`, and the result is not `complete`. The lists of examples and mistakes stop at `limit`.
    """
    start, sides = Setting(size, k, first).position(), read_sides(side)
    check_range("the limit", limit, 0, MAX_LIMIT)
    check_seconds(seconds)
    (player,) = players_of(start, strategy)
    found, why_incomplete = [], None
    if start.game.cells > MAX_GRAPH_PLACES:
        why_incomplete = f"the board has more than {MAX_GRAPH_PLACES} cells"
    else:
        try:
            player.prepare_for_proof(seconds)
            found = prove(start, player.required_policy(), sides, limit)
            if player.must_prove_again():
                found = prove(start, player.required_policy(), sides, limit)
        except MustBeAskedError as error:
            why_incomplete = error.reason
    if why_incomplete:
        from ttt_fast.analysis.auditing.hunt import hunt  # imports the game loops

        found = hunt(start, player, sides, limit, seconds)
    by_side = dict(zip(sides, found, strict=True))
    return Audit(
        strategy=player.name,
        size=start.game.size,
        k=start.game.k,
        first=SIDES[start.game.first],
        complete=not why_incomplete,
        why_incomplete=why_incomplete,
        black_box=True if player.assumption else None,
        assumes=None if why_incomplete else player.assumption,
        x=by_side.get(X),
        o=by_side.get(O),
    )
