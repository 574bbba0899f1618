"""The search for the best design that the solver confirms: rounds of runs, each chosen from all before it."""
