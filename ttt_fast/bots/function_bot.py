"""The player of a user's function of one board. It returns a cell, equally likely cells, or {cell: weight}."""

import threading
import time
from bisect import bisect
from collections.abc import Sequence
from contextlib import closing, suppress
from itertools import accumulate, chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ttt_fast.bots.answers import spelled_out
from ttt_fast.bots.arbiter import Arbiter
from ttt_fast.bots.arrays import as_chances, as_fractions
from ttt_fast.bots.memo import Memo
from ttt_fast.bots.questions import (
    CHANGES,
    DRAWS,
    NEEDS_ITS_GAME,
    VARIES,
    Answer,
    Asked,
    BotError,
    Question,
    Runner,
    Session,
    Weights,
)
from ttt_fast.errors import MustBeAskedError, RemembersError
from ttt_fast.game import Position
from ttt_fast.graph.history import MOVED, History, TooManyAtOnceError
from ttt_fast.graph.positions import LEAST_CHANCE, Array, Numbers, Positions
from ttt_fast.kernels.base.keys import Words
from ttt_fast.players.faults import FORFEIT, NO_LIMITS, Limits
from ttt_fast.players.player import ANY_NUMBER, PolicyPlayer, SamplesError
from ttt_fast.players.tabulation import FEW_PLACES, GAMES_FOR_A_CHECK, MAX_ASKED, check_room
from ttt_fast.runtime import progress
from ttt_fast.runtime.machine import thread_count
from ttt_fast.runtime.threads import on_threads

_ASKED_AT_ONCE = 4096
_FEWEST_GAMES_TO_RECALL, _MOST_PLACES_TO_RECALL_GAMES = 8, 9  # beyond these, too few answers would be needed again
_REPEATS = 16
_FEWEST_FOR_A_THREAD, _LEAST_SECONDS_FOR_A_CACHE = 16, 10


class FunctionBot(PolicyPlayer):
    """It serves one game and one first mover, so a board alone says whose turn it is.

    Until it shows that it samples, its answers are kept: by board, or by game once it shows that it may remember.
    """

    calls_python, most_asked = True, 10_000_000

    def __init__(self, name: str, runner: Runner, limits: Limits = NO_LIMITS) -> None:
        self.name, self.bot, self._runner, self._limits = name, self, runner, limits
        self.is_thread_safe, self.travels, self.inputs = runner.is_thread_safe, runner.travels, runner.files
        self.runs_in, self.may_forfeit, self.most_replayed = runner.processes, limits.forfeit, runner.most_replayed
        self._arbiter, self._traits = Arbiter(name, limits), runner.traits
        self._memos, self._learning, self._replay_seconds = dict[Asked, Memo](), threading.Lock(), 0.0
        self._evidence = "two copies played one game differently"

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key not in ("_memos", "_learning", "_policy")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _memos={}, _learning=threading.Lock())

    @property
    def fault_log(self) -> Any:
        return self._arbiter.fault_log

    @property
    def may_remember(self) -> bool:
        return bool(self._traits & (CHANGES | NEEDS_ITS_GAME))

    @property
    def has_one_memory(self) -> bool:
        return bool(self._traits & CHANGES) and not self._runner.is_renewable

    @property
    def assumption(self) -> str:
        if self.may_remember:
            return "a fresh copy's answers depend on the moves of its game alone. It was seen to draw no random number"
        return "the bot's answer depends on the board alone. It was seen to change nothing and to draw no random number"

    def check_policy(self) -> None:
        if self._traits & DRAWS:
            raise SamplesError(self.name, "it draws random numbers")
        if self._traits & VARIES:
            raise RemembersError(self._evidence) if self.has_one_memory else SamplesError(self.name, self._evidence)

    def tabulates(self, start: Position, games: float = ANY_NUMBER) -> bool:
        """The caller's own object is asked only for its games' moves, unless those are very many."""
        return self._runner.is_renewable or games >= GAMES_FOR_A_CHECK

    def games_at_once(self, start: Position) -> float:
        return self._runner.most_copies if self._traits & CHANGES and not self._recalls(start) else ANY_NUMBER

    def _recalls(self, start: Position) -> bool:
        most_places = _MOST_PLACES_TO_RECALL_GAMES if self.may_remember else FEW_PLACES
        return len(start.open_cells) <= most_places and not self.has_one_memory and self.policy is not None

    def choose(self, positions: Positions, draws: NDArray[np.float64]) -> Words:
        answers, at = self._answers_to_play(positions)
        if set(map(type, answers)) == {int}:
            return np.array(answers)[at]
        return np.array(
            [_drawn_cell(answers[each], draw) for each, draw in zip(at.tolist(), draws.tolist(), strict=True)]
        )

    def _answers_to_play(self, positions: Positions) -> tuple[list[Answer], Words]:
        """As `Memo.recall`."""
        history = _note_asked(positions)
        # Games that cannot be begun again must not share an answer that was drawn, or that training outdates.
        is_fixed = history.can_restart or (self._runner.is_renewable and self._runner.shows_draws)
        while True:
            self._check_room(positions.start, history)
            if len(history) >= _FEWEST_GAMES_TO_RECALL and is_fixed and self._recalls(positions.start):
                with suppress(MustBeAskedError):
                    return self._recalled(positions, Asked.BY_REPLAY if self.may_remember else Asked.BY_BOARD)
                continue
            if self not in history.sessions:
                history.sessions[self] = history.enter_context(closing(self._runner.session()))
            answers = self._ask(history.sessions[self], self._question(positions, Asked.IN_PLAY))
            if answers is not None:
                self._check_room(positions.start, history)
                return answers, np.arange(len(positions))

    def _check_room(self, start: Position, history: History) -> None:
        if len(history) > self.games_at_once(start) and (history.can_restart or self.has_one_memory):
            raise TooManyAtOnceError

    def weights(self, positions: Positions, numbers: Numbers) -> Array:
        """Without their history, the answers are those of one copy, whatever it has been asked before."""
        found = None
        if positions.history is None:
            found = self._recalled(positions, Asked.BY_BOARD)
        else:
            _note_asked(positions)
            with suppress(RemembersError):
                found = None if self.may_remember else self._recalled(positions, Asked.BY_BOARD)
        answers, answer_at = found or self._recalled(positions, Asked.BY_REPLAY)
        choices = [((), ()) if answer == FORFEIT else spelled_out(answer) for answer in answers]
        convert, kind = (as_fractions, np.object_) if numbers is np.object_ else (_as_floats, np.float64)
        at = np.arange(len(choices)).repeat([len(cells) for cells, _ in choices])
        played = np.fromiter(chain.from_iterable(cells for cells, _ in choices), np.int64)
        given = chain.from_iterable(convert(weights or (1,) * len(cells)) for cells, weights in choices if cells)
        by_cell = np.zeros((positions.start.game.cells, len(choices)), kind)
        by_cell[played, at] = np.fromiter(given, kind)
        return np.ascontiguousarray(as_chances(by_cell, numbers)[positions.open_cells(), answer_at])

    def _recalled(self, positions: Positions, how: Asked) -> tuple[list[Answer], Words]:
        is_by_board = how is Asked.BY_BOARD
        keys, learn = (
            (positions.board_keys(), self._by_board) if is_by_board else (_game_keys(positions), self._by_replay)
        )
        with self._learning:
            memo = self._memos[how] = self._memos.get(how) or Memo(keys.shape[1])
            if len(new := memo.new_among(keys)):
                check_room(self.name, positions.start.game, len(memo) + len(new), self.most_asked)
                if not is_by_board:  # so that games which begin alike are next to each other
                    new = new[np.lexsort(keys[new].view(np.int16).T[::-1])]
                with progress.task(f"Asking {self.name}", len(new)) as advance:
                    for some in np.split(new, range(_ASKED_AT_ONCE, len(new), _ASKED_AT_ONCE)):
                        self.check_policy()
                        memo.add(keys[some], learn(positions[some]))
                        advance(len(some))
            return memo.recall(keys)

    def _by_board(self, positions: Positions) -> list[Answer]:
        """It is asked twice, since a clock or a file can change its answer and leave no other sign."""
        question, answers = self._question(positions, Asked.BY_BOARD), None
        is_trial = bool(question.traits & CHANGES)  # such a copy was never meant for boards from many games
        if is_trial and self.runs_in:
            question = question._replace(seconds=_LEAST_SECONDS_FOR_A_CACHE + self._replay_seconds)
        again = question.part(slice(None, None if len(self._memos[Asked.BY_BOARD]) < MAX_ASKED else -256, -1))
        with closing(self._runner.session()) as session:
            if not self._traits & NEEDS_ITS_GAME and (answers := self._ask(session, question, is_trial)):
                repeated = self._ask(session, again, is_trial) or []
                changed = [at for at, answer in enumerate(repeated) if answer != answers[-1 - at]]
                if changed and not (self.fault_log and self.fault_log.why_out):  # one that is out forfeits everywhere
                    board = Position.from_flat(question.game, again.boards[changed[0]].decode())
                    self._evidence = f"it gave two different answers on the board {board}"
                    self._traits |= NEEDS_ITS_GAME if self._traits & CHANGES else VARIES
        self.check_policy()
        if self._traits & NEEDS_ITS_GAME or self._traits & ~question.traits or answers is None:
            raise RemembersError(self._evidence)
        return answers

    def _by_replay(self, positions: Positions) -> list[Answer]:
        question, began = self._question(positions, Asked.BY_REPLAY), time.monotonic()
        is_trial = bool(positions.history and positions.history.is_trial)

        def ask(part: Question) -> list[Answer]:
            with closing(self._runner.session()) as session:
                while (answers := self._ask(session, part._replace(traits=self._traits), is_trial)) is None:
                    self.check_policy()
                return answers

        count = len(positions)
        threads = min(thread_count(), count // _FEWEST_FOR_A_THREAD + 1) if self.is_thread_safe else 1
        parts = [question.part(slice(count * at // threads, count * (at + 1) // threads)) for at in range(threads)]
        answers = list(chain.from_iterable(on_threads(threads, ask, parts)))
        self._replay_seconds += time.monotonic() - began
        self.check_policy()
        return answers

    def check_repeats(self, positions: Positions) -> None:
        """Two games disagree on one board. A bot that draws unseen would do that too, so they are replayed."""
        first, *others = (self._by_replay(positions) for _ in range(1 if self._runner.shows_draws else _REPEATS))
        if any(answers != first for answers in others):
            self._traits |= VARIES
        self.check_policy()

    def _question(self, positions: Positions, how: Asked) -> Question:
        question = Question(how, positions.start.game, positions.mover, positions.boards(), traits=self._traits)
        history, games, ply = positions.history, positions.games, positions.ply
        if history is None or how is Asked.BY_BOARD:
            return question
        moves, asked = history.moves[games, :ply], history.asked[games, :ply]
        return question._replace(moves=moves, asked=asked, games=games, seeds=history.seeds[games])

    def _ask(self, session: Session, question: Question, is_trial: bool = False) -> list[Answer] | None:
        """Each answer is legal, or else FORFEIT. None means that it has shown a new trait, and must be asked again.

        A *trial* is a question that the bot's real games may never put, so a fault in it costs no game. It only shows
        that the bot needs those games. The caller's own object may first change in this very question, which would
        make it a trial too, so its faults outside a game come back here to be judged.
        """
        is_judged_here = question.how is not Asked.IN_PLAY and not (self._runner.is_renewable or self.fault_log)
        reply = self._arbiter.ask(session, question, is_trial or is_judged_here)
        self._traits |= reply.traits
        if reply.answers and isinstance(last := reply.answers[-1], BotError):
            fault = self._arbiter.fault(question, len(reply.answers) - 1, last)
            if not (is_trial or self.has_one_memory or reply.traits & ~question.traits & NEEDS_ITS_GAME):
                raise fault from last.__cause__
            self._traits, self._evidence = self._traits | NEEDS_ITS_GAME, str(fault)
            raise RemembersError(self._evidence)
        return reply.answers


class EngineBot(FunctionBot):
    def check_policy(self) -> None:
        error = MustBeAskedError(
            f"{self.name} searches by the clock, so it has no exact odds. "
            "Use `ttt simulate`, `ttt compare` or `ttt tournament` to see how it does."
        )
        error.reason = "it searches by the clock"
        raise error


def _note_asked(positions: Positions) -> History:
    assert positions.history is not None
    positions.history.asked[positions.games, positions.ply] = MOVED
    return positions.history


def _game_keys(positions: Positions) -> Words:
    """From each game's moves so far, and those of them that this side's bot was asked for."""
    assert positions.history is not None
    ply, cells = positions.ply, positions.start.game.cells
    keys = np.zeros((len(positions), cells + -cells % 4), np.int16)
    keys[:, :ply] = 2 * positions.history.moves[positions.games, :ply] + 2
    keys[:, ply % 2 : ply : 2] += positions.history.asked[positions.games, ply % 2 : ply : 2] != 0
    return keys.view(np.int64)


def _drawn_cell(answer: Answer, draw: float) -> int:
    """One of an answer's cells, by a uniform number from 0 up to 1."""
    cells, weights = spelled_out(answer)
    if not weights:
        return cells[int(draw * len(cells))]
    so_far = list(accumulate(map(float, _as_floats(weights))))
    return cells[bisect(so_far, draw * so_far[-1], hi=len(cells) - 1)]


def _as_floats(weights: Weights) -> Sequence[Any]:
    """Weights in the same proportions, none of which becomes 0 or infinite as a float."""
    with suppress(OverflowError):
        if float(min(weights)) > LEAST_CHANCE and float(max(weights)) < 1 / LEAST_CHANCE:
            return weights
    exact = as_fractions(weights)
    most = max(exact)
    return [max(float(weight / most), LEAST_CHANCE) for weight in exact]
