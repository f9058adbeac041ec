"""The two ways to audit a strategy: look at every game that it can play, or hunt for games that it loses."""
