"""One interface for all who move, and the players of rules and of recorded games."""
