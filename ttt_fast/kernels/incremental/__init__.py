"""Plays one game at a time, on the board of kernels/board."""
