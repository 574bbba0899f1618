"""The words of window.csv."""

RANGES = ("design", "low", "high", "low_set_by", "high_set_by", "alone_low", "alone_high")  # its columns
CHOSEN = "chosen"  # under `run`: the setting that the config gives
# What sets an end of a range, if no limit does.
END_OF_RANGE, EDGE_OF_DATA, FAILED_RUNS = "end of range", "edge of the data", "failed runs"
HELD, FOLLOWS, ANY_LEVEL = "held", "follows the others", "any level"
