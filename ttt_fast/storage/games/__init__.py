"""Files of games. Each format gives a table, and each layout of a table gives batches of moves."""
