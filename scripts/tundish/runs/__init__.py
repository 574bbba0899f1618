"""Making runs: with a solver or a function, and reading what they give."""
