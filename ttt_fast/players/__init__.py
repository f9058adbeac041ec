"""Everything that can choose a move: rules, bots and recorded games. player.py has what they have in common."""
