"""Games that were played before: checking them, and counting them by the positions that they pass through."""
