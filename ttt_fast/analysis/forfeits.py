"""What a result says of each player, where faults are forfeits."""

from dataclasses import dataclass
from typing import Any

from ttt_fast.errors import printable
from ttt_fast.players.conduct import Conduct
from ttt_fast.players.player import Player


@dataclass(frozen=True)
class PlayerRecord:
    strategy: str
    forfeits: float  # games, or a chance where the odds are exact
    fault: str | None  # the first
    seconds_per_move: float | None  # None for rules, and for a bot that was never asked
    out: bool  # it never made a move, and so has no rating


def is_out(player: Player) -> bool:
    return bool(player.conduct and player.conduct.never_moved)


def conduct_of(player: Player, forfeits: float) -> dict[str, Any]:
    """The fields of a PlayerRecord after its name."""
    conduct = player.conduct or Conduct()
    fault = conduct.fault.text if conduct.fault else None
    if conduct.why_out:
        fault = f"{fault.removesuffix('.')}. {conduct.why_out}" if fault else conduct.why_out
    return {
        "forfeits": forfeits,
        "fault": fault and printable(fault),
        "seconds_per_move": conduct.seconds / conduct.moves if conduct.moves else None,
        "out": is_out(player),
    }
