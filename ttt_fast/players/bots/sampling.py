"""Tells whether a bot samples its moves."""

from collections.abc import Callable
from typing import Any

from ttt_fast import stopwatch
from ttt_fast.errors import warn
from ttt_fast.graph.dense import fits_densely
from ttt_fast.graph.positions import Positions
from ttt_fast.players.bots.answers import Reply
from ttt_fast.players.bots.generators import EXTREMES, Seeding, trial
from ttt_fast.players.player import SamplesError

Ask = Callable[[Positions, Seeding], Reply]
# From the answers that it gave before. The reply's answer is a position whose answer is now another, or None.
AskAgain = Callable[[Positions, Seeding, Any], Reply]

_MOST_SUSPECTS, _ROUNDS_FOR_A_SUSPECT, _SECONDS_FOR_SUSPECTS = 64, 200, 1.0
_ASKS_OF_A_SMALL_BATCH = 64


class SamplingCheck:
    """Without it, exact work would take one of a bot's samples for its only answer."""

    def __init__(self, name: str, asked: str = "") -> None:
        """`asked` ends the message about two different answers."""
        self._name, self._asked = name, asked
        self._is_for_proof = self._has_warned = False
        self._most_rounds, self._seconds_a_batch, self._seconds_left = 16, 0.1, 2.0
        self.found: str | None = None  # how it is known to sample
        self.fewest_asks: int | None = None  # of any position

    def raise_effort(self, seconds: float) -> None:
        """For a proof, which also refuses any bot that draws a random number."""
        self._is_for_proof = True
        self._most_rounds, self._seconds_a_batch, self._seconds_left = 100, seconds / 16, seconds

    def steady(self, ask: Ask, ask_again: AskAgain, positions: Positions) -> Any:
        """The answers, once the bot has repeated them: at least once, and many times where that is cheap."""
        most = self._most_rounds
        if not self._is_for_proof and not fits_densely(positions.start):  # most asks only show that it is too large
            most = min(max(_ASKS_OF_A_SMALL_BATCH // len(positions), 2), most)
        first = ask(positions, trial(len(EXTREMES), self._is_for_proof))
        is_suspect = first.has_drawn  # and not for entropy, which the imports of a first ask may need
        began, asks = stopwatch.now(), 1
        ends = began + min(self._seconds_a_batch, self._seconds_left)
        while asks == 1 or (asks < most and stopwatch.now() < ends):
            again = ask_again(positions, trial(len(EXTREMES) + asks, self._is_for_proof), first.answers)
            self._refuse_change(positions, again.answers)
            is_suspect = is_suspect or again.has_drawn or again.took_entropy
            asks += 1
        self._seconds_left -= stopwatch.now() - began
        self.fewest_asks = min(asks, self.fewest_asks or asks)
        if is_suspect:
            self._probe_draws(ask, ask_again, positions)
        return first.answers

    def _probe_draws(self, ask: Ask, ask_again: AskAgain, positions: Positions) -> None:
        """A bot may draw random numbers and still give one answer: it may shuffle a list, and return all of it."""
        if self._is_for_proof:
            self._refuse("it draws random numbers")
        suspects: list[tuple[Positions, Any]] = []
        for at in range(len(positions)):
            one = positions[at : at + 1]
            reply = ask(one, trial(len(EXTREMES) + at))
            if reply.has_drawn or reply.took_entropy:
                suspects.append((one, reply.answers))
            if len(suspects) == _MOST_SUSPECTS:
                break
        ends = stopwatch.now() + _SECONDS_FOR_SUSPECTS
        for number in range(_ROUNDS_FOR_A_SUSPECT if len(suspects) < 4 else 16):
            for one, answer in suspects:
                self._refuse_change(one, ask_again(one, trial(number), answer).answers)
            if number >= len(EXTREMES) and stopwatch.now() > ends:
                break
        if not self._has_warned:
            self._has_warned = True
            warn(f"{self._name} draws random numbers, but its answers never changed, so they are taken as fixed")

    def _refuse_change(self, positions: Positions, at: int | None) -> None:
        if at is not None:
            self._refuse(f"it gave two different answers on the board {positions.position(at)}{self._asked}")

    def _refuse(self, how: str) -> None:
        self.found = how
        raise SamplesError(self._name, how)
