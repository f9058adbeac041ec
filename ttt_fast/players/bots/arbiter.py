"""Holds a bot to one clock and one budget. A fault stops the question, or else forfeits that game."""

import threading
from time import monotonic
from typing import Any

from ttt_fast.errors import InputError
from ttt_fast.game import Position
from ttt_fast.players.bots.bot import fault_of
from ttt_fast.players.bots.questions import BotError, Question, Reply
from ttt_fast.players.bots.runner import Session
from ttt_fast.players.conduct import FORFEIT, Conduct, Fault, Limits


class Arbiter:
    def __init__(self, name: str, limits: Limits) -> None:
        self._name, self._limits = name, limits
        self.conduct = Conduct() if limits.forfeit else None
        self._lost, self._lock = 0.0, threading.Lock()

    def __getstate__(self) -> dict[str, Any]:
        """A copy on a cluster keeps a record of its own moves alone."""
        conduct = self.conduct and Conduct(why_out=self.conduct.why_out)
        return vars(self) | {"conduct": conduct, "_lock": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=threading.Lock())

    def ask(self, session: Session, question: Question, is_trial: bool = False) -> Reply:
        """An answer for every board, which may be FORFEIT; or None, as in a Reply.

        The boards of a trial may be of no real game. So its fault is never a forfeit, and is left as the last answer.
        """
        question = question._replace(seconds=min(question.seconds, self._limits.seconds))
        if self.conduct and (self.conduct.why_out or not is_trial):
            return self._ask_forgivingly(session, question._replace(forgives=True), self.conduct)
        reply = session.ask(question)
        if reply.answers and isinstance(last := reply.answers[-1], BotError):
            if not is_trial:
                raise self.fault(question, len(reply.answers) - 1, last) from last.__cause__
        elif reply.answers and self.conduct:
            self._count(self.conduct, reply, 0)
            self.conduct.has_moved = True
        return reply

    def fault(self, question: Question, at: int, error: BotError) -> InputError:
        position = Position.from_flat(question.game, question.boards[at].decode())
        return fault_of(self._name, position, error.what, error.advice)

    def _ask_forgivingly(self, session: Session, question: Question, conduct: Conduct) -> Reply:
        """A crash or a time-out ends a reply, and the boards after it are then put to a new process."""
        answers, traits = list[Any](), question.traits
        while len(answers) < len(question.boards) and not conduct.why_out:
            began = monotonic()
            try:
                reply = session.ask(question.part(slice(len(answers), None))._replace(traits=traits))
            except InputError as error:  # it could not be started again
                conduct.why_out = str(error)
                break
            if reply.answers is None:
                return reply
            self._count(conduct, reply, monotonic() - began)
            answers, traits = answers + reply.answers, traits | reply.traits
        faults = [at for at, answer in enumerate(answers) if type(answer) is BotError]
        with self._lock:
            conduct.has_moved |= len(faults) < len(answers)
            if faults:
                at = min(faults, key=question.boards.__getitem__)  # whichever games were played side by side
                ply = len(question.boards[at]) - question.boards[at].count(b".")
                conduct.note(Fault(ply, bytes(question.boards[at]), str(self.fault(question, at, answers[at]))))
        for at in faults:
            answers[at] = FORFEIT
        return Reply(answers + [FORFEIT] * (len(question.boards) - len(answers)), traits)

    def _count(self, conduct: Conduct, reply: Reply, taken: float) -> None:
        last, budget = reply.answers[-1], self._limits.budget
        with self._lock:
            conduct.moves += reply.moves
            conduct.seconds += reply.seconds
            if isinstance(last, BotError) and last.is_costly:
                self._lost += max(taken - reply.seconds, self._limits.seconds * last.is_late)
            if self._lost >= budget:
                conduct.why_out = f"Its time-outs and crashes cost {budget:.3g} seconds, so it was put out"
