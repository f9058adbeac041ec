"""Perfect play by searching from one position, which reaches larger boards than the graph does."""
