"""Calls a user's function of many boards. This runs in the same process as the bot."""

import reprlib
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ttt_fast.bots.board import BotBoard
from ttt_fast.bots.generators import DrawWatcher, force_extreme_draws
from ttt_fast.bots.questions import DRAWS, DRAWS_OWN, BotError, Reply
from ttt_fast.bots.snapshot import Snapshot
from ttt_fast.bots.source import describe, is_ctrl_c


class BatchQuestion(NamedTuple):
    grids: NDArray[np.int8]
    seed: int
    is_trial: bool  # and no move of a game. Seeds 0 and 1 then make it take the rarest of its chances.


class BatchCaller:
    def __init__(self, function: Callable[[Any], Any], snapshot: Snapshot, seeds_own: bool, is_alone: bool) -> None:
        self._function, self._is_alone, self._seeds_own = function, is_alone, seeds_own
        self._own, self._unseen = snapshot.generators, snapshot.draws_of_others(is_alone)

    def ask(self, question: BatchQuestion) -> Reply:
        """The reply has a BotError; or an array, and the text of what was returned if that has no dimensions."""
        for number, generator in enumerate(self._own if self._seeds_own else (), 1):
            generator.seed(question.seed + (number << 54))
        if question.is_trial and question.seed < 2 and self._is_alone:
            force_extreme_draws(are_high=question.seed == 1)
        drawn, states = DrawWatcher().traits, [generator.state() for generator in self._own]
        try:
            given = self._function(question.grids)
            found = as_array(given)
            answer: Any = found, "" if found.shape else reprlib.repr(given)
        except BaseException as error:
            if is_ctrl_c(error):
                raise
            answer = BotError(f"raised {describe(error)}")
            answer.__cause__ = error
        has_drawn_own = states != [generator.state() for generator in self._own]
        return Reply(answer, drawn() & DRAWS & ~self._unseen | DRAWS_OWN * has_drawn_own)


def as_array(given: Any) -> NDArray[Any]:
    """NumPy has no bfloat16 of its own, so floats that are as short as that become float32."""
    if hasattr(given, "detach"):  # PyTorch
        given = given.detach().cpu()
        if given.is_floating_point() and given.element_size() < 4:
            given = given.float()
    found = np.asarray(given)
    if found.dtype == np.object_:  # which is refused, and might not be sent to another process
        return np.empty(found.shape, np.object_)
    return found.astype(np.float32) if "float" in found.dtype.name and found.itemsize < 4 else found


def ask_about_one(function: Callable[[Any], Any], board: BotBoard) -> Any:
    """As a plain bot, for a worker that times each move."""
    x = 1 if board.turn == "X" else -1
    given = as_array(function(np.array([board.grid(x, -x, 0)], np.int8)))
    values = given.ravel()
    if values.size == 1:
        return values.item()
    if values.size == board.size[1] and board.variant == "gravity":
        values = np.tile(values, board.size[0])
    if values.size != len(board):
        raise BotError(f"returned the shape {given.shape}", "It must return a cell, or a weight for each cell")
    return {cell: values[cell] for cell in board.open}
