"""List what a solver's output file offers, as responses that can be pasted under `solver` in config.yaml.
It reads CalculiX's .dat and .frd, Abaqus's reports and .dat, OpenFOAM's histories, Fluent's report and XY
files, .vtu files and plain tables.
"""

import argparse
from pathlib import Path

from tundish.runs.solver.offers import describe


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", type=Path, help="an output file of a finished run")


def run(arguments: argparse.Namespace) -> int:
    print(*describe(arguments.file), sep="\n")
    print("  # For a whole curve in place of one value, add `along: time`, `along: frequency` or `along: x`.")
    print("  # For a whole field, put `over: mesh` in place of `reduction` and `frames`.")
    return 0
