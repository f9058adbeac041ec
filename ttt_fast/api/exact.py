"""The odds of two strategies, with no sampling."""

from ttt_fast.bots.loading import Strategy, policies_of
from ttt_fast.errors import check_choice, note_unused
from ttt_fast.files.paths import PathLike
from ttt_fast.game import Size, check_goes_on
from ttt_fast.graph.odds import odds_by_opening, odds_of_match
from ttt_fast.notation.boards import BoardLike, Moves, Setting
from ttt_fast.players.bot_policy import cache_assumption
from ttt_fast.results.base import game_fields
from ttt_fast.results.matches import Exact
from ttt_fast.results.odds import GROUPINGS, Group, as_chance, chances_of, fractions_of, mean_length
from ttt_fast.runtime.interrupts import one_question
from ttt_fast.runtime.stopwatch import Stopwatch


@one_question()
def exact(
    x: Strategy = "intermediate",
    o: Strategy | None = None,
    *,
    size: Size | None = None,
    k: int | None = None,
    variant: str | None = None,
    start: BoardLike | None = None,
    moves: Moves | None = None,
    zero_based: bool = False,
    first: str | None = None,
    by: str | None = None,
    out: PathLike | None = None,
    force: bool = False,
) -> Exact:
    """The odds that `simulate` approaches, wherever the positions that the match can reach fit in memory.

    `by` is "opening" or "length". `out` is a .parquet or .csv file for every position that the match can reach.
    """
    position = Setting(size, k, first, variant, zero_based=zero_based).position(start, moves)
    check_goes_on(position)
    if by is not None:
        check_choice("by", by, GROUPINGS)
    if out is None:
        note_unused("no file is written", force=force)
    x_policy, o_policy = policies_of(position, x, x if o is None else o, out=out)
    match = x_policy, o_policy
    with Stopwatch() as stopwatch:
        if out is not None:
            from ttt_fast.api.outcome_tables import write_odds  # imports pyarrow

            by_length, by_opening = write_odds(position, match, out, force)
        elif by == "opening":
            by_opening = odds_by_opening(position, match)
        else:
            by_length = odds_of_match(position, match)
    table = by_opening if by == "opening" else by_length
    groups = tuple(
        Group(
            cell=position.open_cells[row] if by == "opening" else None,
            length=row if by == "length" else None,
            share=as_chance(odds.sum()),
            rates=chances_of(odds / odds.sum()),
            fractions=fractions_of(odds / odds.sum()),
        )
        for row, odds in enumerate(table)
        if odds.any()
    )
    return Exact(
        x=x_policy.name,
        o=o_policy.name,
        **game_fields(position),
        board=str(position),
        turn=position.turn,
        seconds=stopwatch.seconds(),
        rates=chances_of(table.sum(0)),
        fractions=fractions_of(table.sum(0)),
        mean_length=mean_length(groups) if by == "length" else None,
        groups=groups if by else None,
        assumes=cache_assumption(*match),
    )
