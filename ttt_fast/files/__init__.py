"""What is read and written: Parquet, CSV and SGF out, and games and boards in."""
