"""The frozen results, and their tables."""
