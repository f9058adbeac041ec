"""A board that makes and takes back a move at the same cost whatever its size. board.py explains the idea."""
