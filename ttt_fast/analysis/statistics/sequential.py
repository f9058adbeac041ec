"""A 95% interval for a margin that holds at every look, so a comparison may stop as soon as it is decided.

This is a confidence sequence by betting (Waudby-Smith and Ramdas, 2024). To test a margin m, a gambler bets before each
game that its result will be above m. If the true margin is m the bet is fair, and by Ville's inequality the chance that
the gambler's wealth *ever* grows 40-fold is at most 1 in 40. Those m that made a gambler so rich are ruled out.
The games of the two sides have different means, but in equal numbers they make the bet no better than fair.
"""

import numpy as np

from ttt_fast.analysis.results import Interval

_GROWTH = 40  # 2.5% at each end
_STAKES = 0.95 / 2.0 ** np.arange(20)[:, None]  # shares of the wealth. An equal part of it is bet at each.
_RESULTS = np.array([1, 0, -1])


def margin_interval(wins: int, draws: int, losses: int) -> Interval:
    return _lowest(wins, draws, losses), -_lowest(losses, draws, wins)


def _lowest(*counts: int) -> float:
    low, high = -1.0, 1.0
    for _ in range(40):
        margin = (low + high) / 2
        log_wealths = np.log1p(_STAKES * (_RESULTS - margin) / (1 + margin)) @ counts
        is_ruled_out = np.logaddexp.reduce(log_wealths) > np.log(_GROWTH * len(_STAKES))
        low, high = (margin, high) if is_ruled_out else (low, margin)
    return low
