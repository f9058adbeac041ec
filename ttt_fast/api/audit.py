"""Can a strategy be beaten, and how?"""

from collections.abc import Sequence
from contextlib import suppress

from ttt_fast.bots.loading import Strategy, players_of
from ttt_fast.errors import (
    MustBeAskedError,
    RemembersError,
    TooLargeError,
    check_range,
    check_seconds,
    note_unused,
    seconds_text,
)
from ttt_fast.files.paths import PathLike
from ttt_fast.game import SIDES, O, Position, Size, X, check_goes_on, read_sides
from ttt_fast.graph.dense import fits_densely
from ttt_fast.graph.positions import Policy
from ttt_fast.matches.losses import prove_on_tree
from ttt_fast.matches.proof import prove, prove_where_reached
from ttt_fast.notation.boards import BoardLike, Moves, Setting
from ttt_fast.players.bot_policy import cache_assumption
from ttt_fast.players.player import Player
from ttt_fast.results.saving import result_file
from ttt_fast.results.strategies import Audit, SideAudit
from ttt_fast.runtime.interrupts import one_question
from ttt_fast.runtime.stopwatch import Stopwatch
from ttt_fast.runtime.threads import StoppedError, stopping_when

MAX_LIMIT = 100_000
_SECONDS_FOR_A_PROOF, _SECONDS_FOR_A_HUNT = 120, 10  # unless some are given
_SHARE_FOR_PROOFS = 0.8  # of those that are given


@one_question()
def audit(
    strategy: Strategy,
    *,
    size: Size | None = None,
    k: int | None = None,
    variant: str | None = None,
    first: str | None = None,
    start: BoardLike | None = None,
    moves: Moves | None = None,
    zero_based: bool = False,
    limit: int = 20,
    side: str = "both",
    seconds: float | None = None,
    out: PathLike | None = None,
    force: bool = False,
) -> Audit:
    """Proves a strategy unbeatable or shows how to beat it, on `side`: "x", "o" or "both".

    If the strategy samples its moves, or the proof will not fit in memory or in `seconds`, it hunts for losses, and the
    result is not `complete`. With at most 20 open cells, a proof has no limit on time. Otherwise it has by default 120
    seconds for each side, and a hunt 10. The lists of examples and mistakes stop at `limit`.
    `out` is a .parquet or .csv file, with a row for each side.
    """
    position, sides = Setting(size, k, first, variant, zero_based=zero_based).position(start, moves), read_sides(side)
    check_goes_on(position)
    check_range("the limit", limit, 0, MAX_LIMIT)
    if seconds is not None:
        check_seconds(seconds)
    (player,) = players_of(position, strategy, out=out)
    with result_file(out, force, "audit", position) as write:
        result = _audit(position, player, sides, limit, seconds)
        write(result, {"strategy": player.name})
    return result


def _audit(position: Position, player: Player, sides: Sequence[int], limit: int, seconds: float | None) -> Audit:
    with Stopwatch() as stopwatch:
        found, why_incomplete = _proofs(position, player, sides, limit, seconds)
    if not why_incomplete and fits_densely(position):
        note_unused("a proof with so few open cells has no limit on time", seconds=seconds)
    if why_incomplete:
        from ttt_fast.matches.hunt import hunt  # imports the game loops

        left = max(seconds - stopwatch.seconds(), seconds * (1 - _SHARE_FOR_PROOFS)) if seconds else _SECONDS_FOR_A_HUNT
        unproved = [each for each in sides if each not in found]
        found.update(zip(unproved, hunt(position, player, unproved, limit, left), strict=True))
    assumes = cache_assumption(player.policy) or player.assumption
    gaps = [each.exploitability for each in found.values() if each.exploitability is not None]
    return Audit(
        strategy=player.name,
        size=position.game.size,
        k=position.game.k,
        variant=position.game.variant,
        first=SIDES[position.game.first],
        board=str(position) if position.ply else None,
        complete=not why_incomplete,
        why_incomplete=why_incomplete,
        black_box=True if player.assumption else None,
        assumes=assumes if any(each.complete for each in found.values()) else None,
        exploitability=sum(gaps) / 2 if len(gaps) == 2 else None,
        x=found.get(X),
        o=found.get(O),
    )


def _proofs(
    start: Position, player: Player, sides: Sequence[int], limit: int, seconds: float | None
) -> tuple[dict[int, SideAudit], str | None]:
    """Those that can be had, by side; and why any other cannot."""
    allowed = _SHARE_FOR_PROOFS * seconds / len(sides) if seconds else _SECONDS_FOR_A_PROOF
    found, why_not = {}, None
    try:
        policy = player.required_policy()
        if fits_densely(start):
            with suppress(TooLargeError, RemembersError):
                return dict(zip(sides, prove(start, policy, sides, limit), strict=True)), None
        for side in sides:
            try:
                found[side] = _proof(start, policy, side, limit, allowed)
            except StoppedError:
                why_not = f"a proof does not fit in the {seconds_text(allowed)} that it may take"
            except TooLargeError as error:
                why_not = getattr(error, "reason", "a proof needs more memory than is free")
    except MustBeAskedError as error:
        return {}, error.reason
    return found, why_not


def _proof(start: Position, policy: Policy, side: int, limit: int, seconds: float) -> SideAudit:
    with Stopwatch(seconds) as clock:
        with suppress(RemembersError), stopping_when(clock.is_over):
            if not policy.remembers:
                return prove_where_reached(start, policy, side, limit, clock)
        with stopping_when(lambda: clock.is_over() and not fits_densely(start)):
            return prove_on_tree(start, policy, side, limit)
