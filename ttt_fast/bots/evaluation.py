"""A user's compiled function as the evaluation of `minimax-D[eval.py:value]`."""

import math

from ttt_fast.bots.jit_bot import JitFunction, raised
from ttt_fast.errors import InputError
from ttt_fast.game import Game
from ttt_fast.graph.positions import Array
from ttt_fast.kernels.board.bot_call import BadAnswerError, BotCall


class JitEvaluation:
    def __init__(self, function: JitFunction) -> None:
        function.is_evaluation = True
        self.name, self.digest, self.files, self._function = function.name, function.digest, function.files, function
        if function.entry.samples:
            raise InputError(
                f"the evaluation {self.name} draws random numbers, and a search needs one value for each board. "
                "Its ties are broken at random already, and `10%: random, ...` adds more chance"
            )

    def new_call(self, game: Game) -> BotCall:
        return self._function.new_call(game)

    def fault(self, grid: Array, call: BotCall, error: Exception) -> InputError:
        returned = "returned NaN" if math.isnan(call.weights.array[0]) else "returned None"
        what = returned if isinstance(error, BadAnswerError) else raised(error)
        board = grid.reshape(call.rows, call.columns).tolist()
        return InputError(f"the evaluation {self.name} {what}. To see why, call it from Python with np.int8({board})")
