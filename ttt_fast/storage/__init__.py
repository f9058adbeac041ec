"""Files: Parquet out, and users' games and boards in."""
