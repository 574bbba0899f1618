"""The sizes that a study takes. docs/config.md gives those of single keys."""

MIN_ROWS = 8
MAX_ROWS = 100_000
MIN_CURVES = 4  # runs of a study that has only curves
MAX_POINTS = 10_000_000  # rows of a table of curves in long form
MAX_INPUTS = 100
MAX_LEVELS = 100  # of one categorical input
MAX_CATALOGUE = 1_000  # rows of a factor's table
MAX_SEARCHED_RUNS = 10_000  # of interleaved copies, each of which is fitted in among all before it
MAX_EXPRESSION = 1_000  # characters
MAX_EXPERIMENTS = 200  # settings of a measurement that unknowns are found from
MAX_CASES = 200  # of `for_each`
MAX_BUDGET = 10_000  # runs of a search, the design's included
MAX_ROUNDS = 100  # of a search; Snakemake plans its jobs afresh after each
MAX_NODES = 2_000_000  # of one run's field
MAX_FIELD_VALUES = 200_000_000  # runs times nodes, of one field
MAX_FIELD_RUNS = 2_000
MAX_POINT_ROWS = 25_000_000  # of one table that holds all runs' fields
