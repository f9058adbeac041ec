"""Play one game at a time, on a board where a move costs the same whatever its size. board.py explains the idea."""
