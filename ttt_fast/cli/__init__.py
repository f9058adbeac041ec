"""The `ttt` command: read arguments, call one function, show its result."""
