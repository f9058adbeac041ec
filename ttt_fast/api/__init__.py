"""One function for each question."""
