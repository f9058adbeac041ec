"""The two ways to search for rule lists: cover them all with exact odds, or evolve them by playing games."""
