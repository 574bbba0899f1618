"""The `tundish` command: a thin front to the workflow."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from types import ModuleType

from tundish import __version__
from tundish.errors import TundishError

EXAMPLE = """\
from a table of runs to predictions:
  tundish init runs.csv --response roughness
  tundish run
  tundish predict results/runs/model.json new.csv > predicted.csv
"""
COMMANDS = {
    "init": "write a commented ./config.yaml for a table",
    "run": "run the studies of ./config.yaml into ./results",
    "predict": "print a table's rows with predictions and 90%% intervals, as CSV",
    "export": "write a model as a workbook, a C file, an FMU, or a Python or MATLAB function",
    "next": "add a laboratory campaign's next runs to its sheet",
    "inspect": "list the responses that a solver's output file offers",
    "runs": "list an outside solver's runs as done, failed or waiting",
    "archive": "write a finished study into one file, as a paper's supplement",
    "verify": "rebuild an archived study, or check the default run, and say whether it is the same",
    "schema": "print the JSON schema of config.yaml, for an editor",
}


def _module(command: str) -> ModuleType:
    """Only the command that was typed is imported, so that `tundish --help` starts at once."""
    return import_module(f"tundish.cli.{command}")


def _parser(typed: Sequence[str]) -> argparse.ArgumentParser:
    layout = argparse.RawDescriptionHelpFormatter
    description = "Surrogate models of simulations and experiments, with errors that hold on new runs."
    parser = argparse.ArgumentParser(
        "tundish", description=description, epilog=EXAMPLE, formatter_class=layout
    )
    parser.add_argument("--version", action="version", version=f"tundish {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, formatter_class=layout, allow_abbrev=False)
        if name in typed:
            command.description = _module(name).__doc__
            _module(name).add_arguments(command)
    return parser


def main(words: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if words is None else words)
    if isinstance(sys.stdout, io.TextIOWrapper):  # its encoding may lack a letter of the user's names
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        if words[:1] == ["run"] and not {"-h", "--help"} & set(words):  # the rest is Snakemake's to parse
            return _module("run").run(argparse.Namespace(arguments=words[1:]))
        arguments = _parser(words[:1]).parse_args(words)
        return _module(arguments.command).run(arguments)
    except BrokenPipeError:  # as after `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (TundishError, OSError) as error:
        print(f"tundish: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("tundish: interrupted", file=sys.stderr)
        return 130
