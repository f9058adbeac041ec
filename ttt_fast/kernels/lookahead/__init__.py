"""Game-tree search from one position."""
