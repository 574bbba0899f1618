"""report.html: its prose and tables as text, its panel by its model, and its downloads by their files."""

import json
import math
import re
from base64 import b64decode, b64encode
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from tundish.model.export.sources import javascript_source
from tundish.report.page.field_data import field_data
from tundish.report.panel_failures import SOLVED_FOR, stated_depths
from tundish.workflow.archive.comparison import models, tables, texts
from tundish.workflow.archive.comparison.arrays import are_alike
from tundish.workflow.archive.comparison.sides import Sides
from tundish.workflow.archive.comparison.yardsticks import OF_DIGITS, OF_SCALE

# Versions, paths and checksums. None of these can hold markup, so nothing can hide in them.
_PROVENANCE = re.compile(
    r"Tundish [\w.+]+(, [\w-]+ [\w.+]+){8}(?=</p>\n<table class=\"hashes\">)"
    r"|(?<=<th>SHA-256</th></tr></thead><tbody>)(<tr><td>[^<]*</td><td><code>[0-9a-f]{64}</code></td></tr>)+"
    r"|(?<=with its defaults filled in</summary><pre>)[^<]*"
)
_DOWNLOAD = re.compile(r'(?<=="data:)(\w+)/[\w-]+;base64,([\w+/=]*)(?=")')
_CODE = re.compile(r"^const model = .*?, sweeps: [^\n]*\n\}\)\(\);$", re.DOTALL | re.MULTILINE)
_FIELDS = re.compile(r'(?<=<script type="application/json" id="field-data">)[^<]*')
_LIMITS = re.compile(r'(?<=<script type="application/json" id="panel-data">)[^<]*')
_TABLE = re.compile(r'(aria-label="[^"]*"><table .*?</table>)', re.DOTALL)
DRAWN = 1e-6  # of its largest number, by which an array that is packed in single precision may differ


class PageParts(NamedTuple):
    text: str
    downloads: list[tuple[str, str]]  # each one's kind, and its content in base 64
    code: list[str]
    fields: list[str]
    limits: list[str]  # and failures and measurements

    @classmethod
    def of(cls, content: bytes) -> "PageParts":
        text, found = _PROVENANCE.sub("…", content.decode()), []
        for pattern in (_DOWNLOAD, _CODE, _FIELDS, _LIMITS):
            found.append(pattern.findall(text))
            text = pattern.sub("…", text)
        return cls(text, *found)


def _text_differences(claimed: str, trusted: str, sides: Sides) -> Iterator[str]:
    ours, theirs, retold = _TABLE.split(claimed), _TABLE.split(trusted), tables.retold(sides)
    if len(ours) != len(theirs):
        yield "it has other tables"
    for k, (mine, other) in enumerate(zip(ours, theirs, strict=False)):
        if mine != other:
            names = [f"{folder}/{other.split(chr(34))[1]}.csv" for folder in ("tables", "paper") if k % 2]
            own = [move for name in names for move in tables.moves_in(name, sides)]
            yield from texts.differences(mine, other, own + retold)


def _download_differences(ours: PageParts, theirs: PageParts, sides: Sides) -> Iterator[str]:
    """Each must be its folder's own file. A few have no file, and those are compared as they are."""
    names: dict[str, list[str]] = {}
    for path in (
        path for folder in ("tables", "figures", "paper") for path in sides.trusted.glob(f"{folder}/*.*")
    ):
        names.setdefault(b64encode(path.read_bytes()).decode(), []).append(f"{path.parent.name}/{path.name}")
    for (_, claimed), (kind, trusted) in zip(ours.downloads, theirs.downloads, strict=True):
        if claimed == trusted:
            continue
        if trusted in names:
            if b64decode(claimed) not in (sides.contents(name)[0] for name in names[trusted]):
                yield f"its copy of {names[trusted][0]} is not that file"
        elif kind == "text":
            yield from texts.differences(b64decode(claimed).decode(), b64decode(trusted).decode())


def _is_drawn_alike(claimed: Any, own: Any) -> bool:
    if type(claimed) is not type(own):
        return False
    if isinstance(own, dict):
        exact = claimed.keys() == own.keys() and claimed.get("triangles") == own.get("triangles")
        return exact and all(_is_drawn_alike(claimed[key], own[key]) for key in own)
    if isinstance(own, list):
        return len(claimed) == len(own) and all(map(_is_drawn_alike, claimed, own))
    if (
        claimed != own
        and isinstance(own, str)
        and own.startswith("base64,")
        and claimed.startswith("base64,")
    ):
        ours, theirs = (np.frombuffer(b64decode(each[7:]), "<f4") for each in (claimed, own))
        return are_alike(ours, theirs, DRAWN)
    return bool(np.isclose(claimed, own, DRAWN, 1e-12) if isinstance(own, float) else claimed == own)


def _is_same_edge(claimed: dict[str, Any], own: dict[str, Any]) -> bool:
    """Like a model, it is judged by what it predicts."""
    if claimed.keys() != own.keys() or not all(
        _is_stated_alike(claimed[key], own[key]) for key in own.keys() - {*SOLVED_FOR}
    ):
        return False
    try:
        return np.allclose(stated_depths(claimed), stated_depths(own), OF_SCALE, OF_SCALE)
    except (TypeError, ValueError):  # they are not tables of numbers, or of other sizes
        return False


def _is_stated_alike(claimed: Any, own: Any) -> bool:
    """These numbers follow from the config and the data, so a last digit is no excuse, as it is in prose."""
    if type(claimed) is not type(own):
        return False
    if isinstance(own, dict) and own.get("kind") == "failures":
        return _is_same_edge(claimed, own)
    if isinstance(own, dict):
        return claimed.keys() == own.keys() and all(_is_stated_alike(claimed[key], own[key]) for key in own)
    if isinstance(own, list):
        return len(claimed) == len(own) and all(map(_is_stated_alike, claimed, own))
    return math.isclose(claimed, own, rel_tol=OF_DIGITS) if isinstance(own, float) else bool(claimed == own)


def _all_differences(ours: PageParts, theirs: PageParts, sides: Sides) -> Iterator[str]:
    yield from _text_differences(ours.text, theirs.text, sides)
    yield from _download_differences(ours, theirs, sides)
    if ours.code != theirs.code:
        for found in models.code_differences("".join(ours.code), javascript_source(sides.claimed_model)):
            yield f"in its panel, {found}"
    if ours.fields != theirs.fields:
        own = json.loads(json.dumps(field_data(sides.claimed_model))) if sides.claimed_model.fields else None
        if not _is_drawn_alike(json.loads("".join(ours.fields)), own):
            yield "its panel does not draw the fields of its model"
    if not _is_stated_alike(*([*map(json.loads, each.limits)] for each in (ours, theirs))):
        yield "its panel has other limits, failed runs or measurements than the study"


def differences(sides: Sides) -> list[str] | None:
    """None if only the provenance and the drawing of the pictures differ."""
    ours, theirs = map(PageParts.of, sides.contents("report.html"))
    if first := next(_all_differences(ours, theirs, sides), ""):
        return [first]
    kept = (
        each._replace(downloads=[own for own in each.downloads if own[0] == "text"])
        for each in (ours, theirs)
    )
    return None if next(kept) == next(kept) else []
