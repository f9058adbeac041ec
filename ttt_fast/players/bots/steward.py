"""Holds a bot to its limits. A fault stops the question, or else forfeits the game in which it was made."""

import math
import threading
from time import monotonic
from typing import Any, Protocol

from ttt_fast.errors import InputError, warn
from ttt_fast.game import Position
from ttt_fast.players.bots.answers import BotError, Question, Reply
from ttt_fast.players.bots.bot import fault_of
from ttt_fast.players.conduct import FORFEIT, Conduct, Fault, Limits

# A board on which a bot has only ever failed is given up, once its strikes reach the most.
_MOST_STRIKES, _FOR_A_CRASH, _FOR_A_SAMPLERS_TIME_OUT = 6, 1, 3
# Once a bot has failed on more boards than this and is not seen to sample, one crash gives a board up.
_FEW_BOARDS = 32
# Each time-out after the first divides the bot's time, but leaves it several times that of its slowest answer.
_CUT, _LEAST_SECONDS = 4, 0.025
# A bot is out once its time-outs and crashes have cost three moves' time and this much more.
_PATIENCE_SECONDS, _PATIENCE_WITH_NO_ANSWER = 60, 5


class Answerer(Protocol):
    def ask_each(self, question: Question) -> Reply: ...


class Steward:
    def __init__(self, name: str, host: Answerer, limits: Limits) -> None:
        self._name, self._host, self._limits = name, host, limits
        self.conduct = Conduct() if limits.forfeit else None
        self._strikes: dict[str, float] = {}  # by board
        self._time_outs, self._lost, self._slowest, self._has_answered = 0, 0.0, 0.0, False
        self._lock = threading.Lock()

    def __getstate__(self) -> dict[str, Any]:
        """A copy on a cluster keeps a record of its own moves alone."""
        conduct = self.conduct and Conduct(why_out=self.conduct.why_out)
        return vars(self) | {"conduct": conduct, "_lock": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=threading.Lock())

    @property
    def _seconds(self) -> float:
        cut = self._limits.seconds / _CUT ** min(max(self._time_outs - 1, 0), 20)
        return min(max(cut, _CUT * self._slowest, _LEAST_SECONDS), self._limits.seconds)

    def ask(self, question: Question, samples: bool) -> Reply:
        """An answer for every board, which may be FORFEIT. `samples` says that the bot is known to do so."""
        if self.conduct:
            return self._ask_forgivingly(question, self.conduct, samples)
        reply = self._host.ask_each(question._replace(seconds=self._limits.seconds))
        if isinstance(last := reply.answers[-1], BotError):
            board = question.boards.split()[len(reply.answers) - 1]
            raise self._fault(question, board, last) from last.__cause__
        return reply

    def _fault(self, question: Question, board: str, error: BotError) -> InputError:
        return fault_of(self._name, Position.from_flat(question.game, board), error.what, error.advice)

    def _ask_forgivingly(self, question: Question, conduct: Conduct, samples: bool) -> Reply:
        """A crash or a time-out ends a reply, and the boards after it are then put to a new process."""
        boards, has_drawn, took_entropy = question.boards.split(), False, False
        answers, waiting, seeding = [FORFEIT] * len(boards), list(range(len(boards))), question.seeding
        while not conduct.why_out:
            most = _MOST_STRIKES if samples or len(self._strikes) <= _FEW_BOARDS else 1
            waiting = [at for at in waiting if self._strikes.get(boards[at], 0) < most]
            if not waiting:
                break
            asked = [boards[at] for at in waiting]
            rest = Question(question.game, question.mover, " ".join(asked), seeding, self._seconds, forgives=True)
            began = monotonic()
            try:
                reply = self._host.ask_each(rest)
            except InputError as error:  # it could not be started again
                conduct.why_out = str(error)
                break
            with self._lock:
                self._record(rest, asked, reply, conduct)
                if isinstance(reply.answers[-1], BotError) and reply.answers[-1].is_costly:
                    self._count_cost(rest, asked[len(reply.answers) - 1], reply, monotonic() - began, samples)
                    self._put_out_if_due(conduct)
            for at, answer in zip(waiting, reply.answers, strict=False):
                if not isinstance(answer, BotError):
                    answers[at] = answer
            has_drawn, took_entropy = has_drawn or reply.has_drawn, took_entropy or reply.took_entropy
            waiting = waiting[len(reply.answers) :]
            seeding = seeding._replace(seed=seeding.seed + len(reply.answers), head=())
        return Reply(answers, has_drawn, took_entropy)

    def _record(self, question: Question, boards: list[str], reply: Reply, conduct: Conduct) -> None:
        conduct.moves += len(reply.answers)
        conduct.seconds += reply.seconds
        self._slowest, first = max(self._slowest, reply.slowest), None
        for board, answer in zip(boards, reply.answers, strict=False):
            if not isinstance(answer, BotError):
                self._has_answered = True
                if board in self._strikes:
                    self._strikes[board] = -math.inf
            elif first is None:
                first = Fault(len(board) - board.count("."), str(self._fault(question, board, answer)))
        # A time-out under a clock that was cut says less than the one that came before it.
        if not conduct.fault or question.seconds == self._limits.seconds:
            conduct.note(first)

    def _count_cost(self, question: Question, board: str, reply: Reply, taken: float, samples: bool) -> None:
        error, strikes = reply.answers[-1], _FOR_A_CRASH
        self._lost += taken - reply.seconds if error.is_fatal else question.seconds
        if error.is_late:
            strikes = _FOR_A_SAMPLERS_TIME_OUT if samples else _MOST_STRIKES
            self._time_outs += 1
            if self.conduct and error.is_fatal:
                self.conduct.seconds += question.seconds
            if self._time_outs == 2 and self._seconds < self._limits.seconds:
                warn(f"{self._name} has run out of time twice, so it is given less from now on")
        self._strikes[board] = self._strikes.get(board, 0) + strikes

    def _put_out_if_due(self, conduct: Conduct) -> None:
        patience = 3 * self._limits.seconds + (_PATIENCE_SECONDS if self._has_answered else _PATIENCE_WITH_NO_ANSWER)
        if self._lost > patience:
            conduct.why_out = f"Its time-outs and crashes cost over {patience:.3g} seconds, so it was put out"
