"""Boards and positions. Standard library only."""
