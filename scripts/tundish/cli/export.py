"""Write a model so that it runs without Tundish, with its intervals, flag, units and ranges.
The ending of each FILE says what it is:
  .xlsx   a workbook with live formulas and no macros
  .c      one C99 file
  .fmu    a Functional Mock-up Unit, for Simulink, Modelica and the like
  .py     a Python module that needs no package
  .m      a function for MATLAB or Octave
"""

import argparse
import sys
from pathlib import Path

from tundish.errors import TundishError
from tundish.model.export.files import refuse_unexportable
from tundish.model.export.outline import notes_on
from tundish.model.storage import load


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "model", metavar="MODEL", type=Path, help="a model.json or network.json from results/<study>/"
    )
    parser.add_argument("files", metavar="FILE", type=Path, nargs="+", help="such as surrogate.xlsx")
    parser.add_argument("--force", action="store_true", help="replace a file that exists")


def run(arguments: argparse.Namespace) -> int:
    model = load(arguments.model)
    for path in arguments.files:
        refuse_unexportable(model, path)
        if path.exists() and not arguments.force:  # it may be the user's own workbook, or their simulator
            raise TundishError(f"{path} exists. Give another name, or add --force to replace it.")
    notes = list(notes_on(model))[1:]
    if (network := arguments.model.with_name("network.json")).exists() and network != arguments.model:
        notes.append(f"This is the recommended model. For the study's `network`, export {network}.")
    for path in arguments.files:
        model.export(path)
        print(f"Wrote {path}")
    print(*(f"tundish: {note}\n" for note in notes), sep="", end="", file=sys.stderr)
    return 0
