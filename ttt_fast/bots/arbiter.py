"""Holds a bot to one clock and one budget. A fault stops the question, or else forfeits that game."""

import threading
from time import monotonic
from typing import Any

from ttt_fast.bots.arrays import fault_of
from ttt_fast.bots.questions import BotError, Question, Reply, Session
from ttt_fast.errors import InputError, seconds_text
from ttt_fast.game import Position
from ttt_fast.players.faults import FORFEIT, Fault, FaultLog, Limits


class Arbiter:
    def __init__(self, name: str, limits: Limits) -> None:
        self._name, self._limits = name, limits
        self.fault_log = FaultLog() if limits.forfeit else None
        self._lost, self._lock = 0.0, threading.Lock()

    def __getstate__(self) -> dict[str, Any]:
        """A copy on a cluster keeps a record of its own moves alone."""
        fault_log = self.fault_log and FaultLog(why_out=self.fault_log.why_out)
        return vars(self) | {"fault_log": fault_log, "_lock": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=threading.Lock())

    def ask(self, session: Session, question: Question, is_trial: bool = False) -> Reply:
        """An answer for every board, which may be FORFEIT; or None, as in a Reply.

        The boards of a trial may be of no real game. So its fault is never a forfeit, and is left as the last answer.
        """
        question = question._replace(seconds=min(question.seconds, self._limits.seconds))
        if self.fault_log and (self.fault_log.why_out or not is_trial):
            return self._ask_forgivingly(session, question._replace(forgives=True), self.fault_log)
        reply = session.ask(question)
        if reply.answers and isinstance(last := reply.answers[-1], BotError):
            if not is_trial:
                raise self.fault(question, len(reply.answers) - 1, last) from last.__cause__
        elif reply.answers and self.fault_log:
            self._count(self.fault_log, reply, 0)
            self.fault_log.has_moved = True
        return reply

    def fault(self, question: Question, at: int, error: BotError) -> InputError:
        position = Position.from_flat(question.game, question.boards[at].decode())
        return fault_of(self._name, position, error.what, error.advice)

    def _ask_forgivingly(self, session: Session, question: Question, fault_log: FaultLog) -> Reply:
        """A crash or a time-out ends a reply, and the boards after it are then put to a new process."""
        answers, traits = list[Any](), question.traits
        while len(answers) < len(question.boards) and not fault_log.why_out:
            began = monotonic()
            try:
                reply = session.ask(question.part(slice(len(answers), None))._replace(traits=traits))
            except InputError as error:  # it could not be started again
                fault_log.why_out = str(error)
                break
            if reply.answers is None:
                return reply
            self._count(fault_log, reply, monotonic() - began)
            answers, traits = answers + reply.answers, traits | reply.traits
        faults = [at for at, answer in enumerate(answers) if type(answer) is BotError]
        with self._lock:
            fault_log.has_moved |= len(faults) < len(answers)
            if faults:
                at = min(faults, key=question.boards.__getitem__)  # whichever games were played side by side
                ply = len(question.boards[at]) - question.boards[at].count(b".")
                fault_log.note(Fault(ply, bytes(question.boards[at]), str(self.fault(question, at, answers[at]))))
        for at in faults:
            answers[at] = FORFEIT
        return Reply(answers + [FORFEIT] * (len(question.boards) - len(answers)), traits)

    def _count(self, fault_log: FaultLog, reply: Reply, taken: float) -> None:
        last, budget = reply.answers[-1], self._limits.budget
        with self._lock:
            fault_log.moves += reply.moves
            fault_log.seconds += reply.seconds
            if isinstance(last, BotError) and last.is_costly:
                self._lost += max(taken - reply.seconds, self._limits.seconds * last.is_late)
            if self._lost >= budget:
                fault_log.why_out = f"Its time-outs and crashes cost {seconds_text(budget)}, so it was put out"
