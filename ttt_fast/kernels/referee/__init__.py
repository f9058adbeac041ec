"""Judging moves that were chosen outside the kernels: whether they are legal, and whether they win."""
