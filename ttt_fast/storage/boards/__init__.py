"""Files of boards: one on each line, or a table."""
