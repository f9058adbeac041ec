"""What is asked of many games: their outcomes, ratings, audits, and the searches for rules and weights."""
