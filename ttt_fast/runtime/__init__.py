"""Where work runs, and what it knows of its caller: threads, clusters, memory, progress, time and Ctrl-C."""
