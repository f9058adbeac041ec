"""Exact work: passes over every position that can follow a start, one layer at a time."""
