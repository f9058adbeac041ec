"""What can be concluded from the odds or the counts of matches."""
