"""Where work runs: threads, a Dask cluster, and the cores and memory that the machine allows."""
