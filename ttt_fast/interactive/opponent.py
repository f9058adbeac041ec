"""An opponent that a command offers to the page, and its games in progress."""

import threading
from contextlib import nullcontext

from ttt_fast.bots.loading import players_of
from ttt_fast.game import Cells, Position
from ttt_fast.interactive.game_in_progress import GameInProgress
from ttt_fast.lazy import lazy
from ttt_fast.players.player import Player

_MOST_GAMES = 8  # that keep a bot's copy between moves. Any other is brought up to date when it goes on.


class Opponent:
    """Any thread may ask it for a move."""

    def __init__(self, start: Position, strategy: str) -> None:
        self._start, self._strategy = start, strategy
        self._idle: dict[int, GameInProgress] = {}  # by seed, the latest last
        self._changing, self._choosing = threading.Lock(), threading.Lock()

    def load(self) -> Player:
        with self._changing:
            return self._player

    @lazy
    def _player(self) -> Player:
        return players_of(self._start, self._strategy)[0]

    def reply(self, seed: int, moves: Cells) -> int:
        """A game is taken out while it is asked, so a second tab with its seed gets one of its own."""
        player = self.load()
        with nullcontext() if player.is_thread_safe else self._choosing:
            with self._changing:
                game = self._idle.pop(seed, None) or GameInProgress(self._start, player, seed)
            try:
                return game.reply(moves)
            finally:
                self._keep(seed, game)

    def _keep(self, seed: int, game: GameInProgress) -> None:
        with self._changing:
            dropped = self._idle.pop(seed, None)
            self._idle[seed] = game
            if len(self._idle) > _MOST_GAMES:
                dropped = self._idle.pop(next(iter(self._idle)))
        if dropped:
            dropped.close()

    def close(self) -> None:
        while self._idle:
            self._idle.popitem()[1].close()
