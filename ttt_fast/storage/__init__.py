"""Files: Parquet out; Parquet, SQLite and CSV in."""
