"""Recorded games. Each format gives a table, each layout of a table gives moves, and those are checked and counted."""
