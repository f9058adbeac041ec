"""Drives the kernels: policies, the game graph, the solvers, and tasks on threads or a cluster."""
