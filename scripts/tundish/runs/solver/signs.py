"""CalculiX's and Abaqus's own signs of a failed run. Both can give up and still exit with 0."""

import re
from collections.abc import Collection
from functools import lru_cache
from pathlib import Path

from tundish.runs.solver.plan import stamp

_LOGS = re.compile(r"\.(log|out|err|txt|stdout|stderr|sta|msg|[oe]\d+)|", re.IGNORECASE)
_HEAD = 4096  # bytes in which a program names itself
_ABAQUS = re.compile(rb"^ *Abaqus[ /]", re.MULTILINE | re.IGNORECASE)
# What leaves the results as they are, mostly left over from Abaqus. The log has them without spaces.
_IDLE_CARD = rb"\*(?:PREPRINT|PRINT|MONITOR|FILEFORMAT)\b"
_IDLE_PARAMETER = (
    rb"(?:NAME|INTERNAL|UNSORTED|FIELD|HISTORY|VARIABLE|SUMMARY|(?:LAST)?MODE|DIRECTIONS|TIMEMARKS|"
    rb"(?:NUMBER|TIME)INTERVAL|POSITION=\w*NODES(?=\s+\*WARNING.*FILE))\b"
)
# Cards with no other parameters. A warning names its card in its first line, or in a second warning.
_NO_EFFECT = rb"(?i:HEADING|RESTART|CONTROLS|REFINE MESH)"
_FAILURES = [
    rb" *\*(?:\*\*)?ERROR.*",
    rb" *(?:Abaqus Error:|Abaqus/.* exited with (?:an )?error|THE ANALYSIS HAS NOT BEEN COMPLETED).*",
    # CalculiX goes on without a card, a parameter, a constraint or a load that it cannot use.
    rb" *\*WARNING.*Card image cannot be\s*inter.*(?:\n *\*WARNING.*)?+\n(?! *%s).*" % _IDLE_CARD,
    rb" *\*WARNING(?!.*%s).*(?:\n *)?parameter not rec(?:og)?nized:\s*\n *+(?!%s).*$"
    % (_NO_EFFECT, _IDLE_PARAMETER)
    + rb"(?!\n *\*WARNING.*%s.*Card image)" % _NO_EFFECT,
    rb" *\*WARNING reading \*NSET/ELSET: value +\d+\s+in set +\S+\s+> n[ke]",
    rb" *\*WARNING reading \*[A-Z ]+: (?:node|element) ?set +\S+\s+does not exist",
    rb" *\*WARNING reading \*RIGID BODY: (?:no set defined|(?:node|element) set.*\n.*)",
    rb" *\*WARNING.*body loads are not allowed.*\n.*\n.*",
]
_FAILURE = re.compile(rb"^(?:" + b"|".join(_FAILURES) + rb")", re.MULTILINE)
_GLOBAL_SET = re.compile(rb"GLOBAL *ELSET *= *([^\s,]+)", re.IGNORECASE)


def _head(path: Path) -> bytes:
    with path.open("rb") as handle:
        return handle.read(_HEAD)


def _is_closed(frd: Path) -> bool:
    with frd.open("rb") as handle:
        handle.seek(max(frd.stat().st_size - 64, 0))
        return handle.read().rstrip().endswith(b"9999")


def _first_failure(log: bytes, folder: Path) -> bytes:
    """A submodel lists elements of the global model, which its own mesh does not have."""
    signs: list[bytes] = _FAILURE.findall(log)
    decks = folder.glob("*.inp") if signs else ()
    names = [name.upper() for deck in decks for name in _GLOBAL_SET.findall(deck.read_bytes())]
    excused = [[name, b">", b"ne"] for name in names]
    return next((sign for sign in signs if sign.split()[-3:] not in excused), b"")


@lru_cache(maxsize=100_000)
def _signs_in(path: Path, _stamp: object) -> tuple[str, str]:
    """A line that reports a failure, and the last words that the file lacks. Either may be empty."""
    suffix = path.suffix.lower()
    if suffix == ".frd":
        return "", "its last line, 9999" if b"CalculiX" in _head(path) and not _is_closed(path) else ""
    if not (_LOGS.fullmatch(suffix) or suffix == ".dat" and _ABAQUS.search(_head(path))):
        return "", ""
    if b"\0" in _head(path):
        return "", ""
    text, lacking = path.read_bytes(), ""
    if b"CalculiX Version" in text and b"Job finished" not in text:
        lacking = "'Job finished'"
    elif suffix == ".sta" and _ABAQUS.search(text[:_HEAD]) and b"COMPLETED SUCCESSFULLY" not in text:
        lacking = "'THE ANALYSIS HAS COMPLETED SUCCESSFULLY'"
    return " ".join(_first_failure(text, path.parent).decode(errors="replace").split())[:300], lacking


def sign_of_failure(folder: Path, given: Collection[str] = ()) -> str | None:
    """The first sign in a run's folder, in words. The files that the solver was `given` say nothing."""
    files = [path for path in sorted(folder.glob("[!.]*")) if path.is_file() and path.name not in given]
    signs = {path.name: _signs_in(path.resolve(), stamp(path)) for path in files}
    for name, (line, _) in signs.items():
        if line:
            return f'{name} says "{line}"'
    for path in files:
        if path.suffix == ".lck" and path.with_suffix(".odb").exists():
            return f"{path.name} shows that Abaqus is still running, or was killed"
        if lacking := signs[path.name][1]:
            return f"the analysis did not complete: {path.name} lacks {lacking}"
    return None
