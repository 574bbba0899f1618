"""Planning runs, and the classical analysis of a planned experiment."""
