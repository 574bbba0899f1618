"""The files that solvers write."""
