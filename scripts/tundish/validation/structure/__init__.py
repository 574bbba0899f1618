"""Finding what belongs together in a table: replicates, curves, a log in time order, a small design.

Responses are looked at only to choose a stricter way of holding rows out.
"""
