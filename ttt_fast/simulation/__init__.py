"""Playing many games: a run, the tasks that it splits into, and the loops that play them."""
