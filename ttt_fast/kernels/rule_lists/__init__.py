"""The inner loops of the search for rule lists."""
