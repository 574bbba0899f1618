"""Saved tables as pdflatex sets them, and where the words of a PDF stand."""

import re
import shutil
import subprocess
from html import unescape
from typing import NamedTuple

import pytest

needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")

JOURNAL = r"\usepackage[a4paper,textwidth=174mm,columnsep=6mm,textheight=234mm]{geometry}"
LAYOUTS = {
    "one": r"\documentclass{article}",
    "two": r"\documentclass[twocolumn]{article}",
    "large": r"\documentclass[12pt]{article}",
    "84mm": r"\documentclass[twocolumn]{article}" + JOURNAL,
}


class Word(NamedTuple):
    text: str
    page: int
    left: float
    top: float
    right: float
    bottom: float


def words_in(pdf):
    boxes = subprocess.check_output(["pdftotext", "-bbox", pdf, "-"], text=True)
    pattern = r'xMin="(.*?)" yMin="(.*?)" xMax="(.*?)" yMax="(.*?)">([^<]*)<'
    return [
        Word(unescape(text), number, *map(float, box))
        for number, page in enumerate(boxes.split("<page "))
        for *box, text in re.findall(pattern, page)
    ]


def compiled(files, layout, scratch):
    """The PDF of these files, one after another, with the packages that the first release asked for."""
    body = "".join(f"\\input{{{file}}}\n" for file in files)
    preamble = LAYOUTS[layout] + r"\usepackage{array,booktabs,longtable}\pagestyle{empty}"
    (scratch / f"{layout}.ltx").write_text(f"{preamble}\\begin{{document}}\n{body}\\end{{document}}\n")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", f"{layout}.ltx"]
    done = subprocess.run(command, cwd=scratch, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-2000:]
    assert not re.findall(r".*(?:Overfull|Float too large|Missing character).*", done.stdout), layout
    return scratch / f"{layout}.pdf"
