"""Boards, marks and moves as people write them. Standard library only."""
