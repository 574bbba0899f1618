"""The `tundish` command: a thin front to the workflow."""

import argparse
import os
import sys
from collections.abc import Sequence

from tundish import __version__
from tundish.cli import archive, init, inspect, predict, run, runs, schema, verify
from tundish.errors import TundishError

EXAMPLE = """\
from a table of runs to predictions:
  tundish init runs.csv --response roughness
  tundish run
  tundish predict results/runs/model.json new.csv > predicted.csv
"""
COMMANDS = {
    "init": (init, "write a commented ./config.yaml for a table"),
    "run": (run, "run the studies of ./config.yaml into ./results"),
    "predict": (predict, "print a table's rows with predictions and 90%% intervals, as CSV"),
    "inspect": (inspect, "list the responses that a solver's output file offers"),
    "runs": (runs, "list an outside solver's runs as done, failed or waiting"),
    "archive": (archive, "write a finished study into one file, as a paper's supplement"),
    "verify": (verify, "rebuild an archived study, and say which numbers came out the same"),
    "schema": (schema, "print the JSON schema of config.yaml, for an editor"),
}


def _parser() -> argparse.ArgumentParser:
    layout = argparse.RawDescriptionHelpFormatter
    description = "Surrogate models of simulations and experiments, with errors that hold on new runs."
    parser = argparse.ArgumentParser(
        "tundish", description=description, epilog=EXAMPLE, formatter_class=layout
    )
    parser.add_argument("--version", action="version", version=f"tundish {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, (module, summary) in COMMANDS.items():
        command = commands.add_parser(
            name, help=summary, description=module.__doc__, formatter_class=layout, allow_abbrev=False
        )
        module.add_arguments(command)
    return parser


def main(words: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if words is None else words)
    parser = _parser()
    try:
        if words[:1] == ["run"] and not {"-h", "--help"} & set(words):  # the rest is Snakemake's to parse
            return run.run(argparse.Namespace(arguments=words[1:]))
        arguments = parser.parse_args(words)
        return COMMANDS[arguments.command][0].run(arguments)
    except BrokenPipeError:  # as after `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (TundishError, OSError) as error:
        print(f"tundish: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("tundish: interrupted", file=sys.stderr)
        return 130
