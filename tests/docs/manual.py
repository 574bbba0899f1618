"""Follows a page of the manual as its reader would. CONTRIBUTING.md says what each kind of block does."""

import io
import os
import re
import subprocess
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
DOCS = ROOT / "docs"
FENCED = re.compile(r"^```(\w+)(?: (file|add)=(\S+))?\n(.*?)^```\n", re.MULTILINE | re.DOTALL)
NUMBER = r"(?<![\w.])(-?\d+(?:\.\d+)?(?:e[-+]?\d+)?)(?!\.?\d)"


class Block(NamedTuple):
    language: str
    action: str | None
    file: str | None
    text: str
    follows_a_block: bool

    @property
    def runs(self):
        return self.language in ("console", "python") and not self.file

    def save(self):
        with Path(self.file).open("a" if self.action == "add" else "w", encoding="utf-8") as file:
            file.write(self.text)


def blocks(page):
    text = page.read_text(encoding="utf-8")
    return [Block(*m.groups(), text[: m.start()].endswith("```\n\n")) for m in FENCED.finditer(text)]


def _agrees(shown, printed):
    rounding = 0.5 * 10.0 ** -len(shown.partition(".")[2])
    return abs(float(shown) - float(printed)) <= max(rounding, 0.01 * abs(float(shown)) * ("." in shown))


def is_shown_in(shown, printed):
    """Line breaks do not count, `...` is anything, and a decimal may be rounded or differ by 1%."""
    position = 0
    for part in filter(None, map(str.strip, shown.split("..."))):
        pieces = re.split(NUMBER, part)
        pattern = NUMBER.join(r"\s+".join(map(re.escape, re.split(r"\s+", words))) for words in pieces[::2])
        matches = re.compile(f"(?=({pattern}))").finditer(printed, position)
        found = next((m for m in matches if all(map(_agrees, pieces[1::2], m.groups()[1:]))), None)
        if not found:
            return False
        position = found.end(1)
    return True


def _in_bash(commands):
    variables = {"CHECKOUT": str(ROOT), "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    done = subprocess.run(
        ["bash", "-e", "-o", "pipefail", "-c", commands],
        env=os.environ | variables,
        text=True,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    assert done.returncode == 0, commands + done.stdout
    return done.stdout


def _in_python(source, names):
    with redirect_stdout(io.StringIO()) as printed:
        exec(source, names)
    return printed.getvalue()


def follow(page):
    """In the current folder. Gives each output that the page shows wrongly, with what was printed."""
    names, printed, wrong = {}, "", []
    for block in blocks(page):
        if block.file:
            block.save()
        elif block.runs:
            printed = _in_bash(block.text) if block.language == "console" else _in_python(block.text, names)
        elif block.language == "text" and block.follows_a_block and not is_shown_in(block.text, printed):
            wrong.append(f"The page shows:\n{block.text}\nBut this was printed:\n{printed}")
    return wrong
