"""One file a question, with its result type."""
