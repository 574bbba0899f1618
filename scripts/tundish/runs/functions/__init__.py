"""A simulator in Python: the user's function, or a paper's own."""
