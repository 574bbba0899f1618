"""What an output file offers, as responses that can be pasted into a config."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from tundish.config.keys.solver import Response
from tundish.errors import TundishError
from tundish.runs.output.blocks import Block, Step, StepKind
from tundish.runs.output.lines import Lines
from tundish.runs.output.output_formats import FORMATS, TABLE, format_of
from tundish.runs.output.plain_output import read_plain
from tundish.runs.output.vtu import is_vtu, read_vtu
from tundish.runs.solver.quantities import offered
from tundish.runs.solver.reduction import reduce_blocks
from tundish.runs.solver.selection import step_title

_MODES_LISTED = 6


def _flow(content: Any) -> str:
    return yaml.safe_dump(
        content, default_flow_style=True, sort_keys=False, allow_unicode=True, width=1e9
    ).strip()


def _modes(blocks: Sequence[Block]) -> list[int]:
    modes = np.unique(np.concatenate([block.labels["mode"] for block in blocks]))
    return [int(mode) for mode in modes if np.isfinite(mode)]


def _first_modes(blocks: Sequence[Block]) -> Iterator[dict[str, int]]:
    """The keys that choose each. Under cyclic symmetry, they count within a nodal diameter."""
    by_diameter: dict[int | None, list[Block]] = {}
    for block in blocks:
        diameter = next((int(n) for n in block.labels.get("nodal_diameter", ()) if np.isfinite(n)), None)
        by_diameter.setdefault(diameter, []).append(block)
    for diameter, own in by_diameter.items():
        cyclic = {} if diameter is None else {"nodal_diameter": diameter}
        yield from (cyclic | {"mode": mode} for mode in _modes(own)[:_MODES_LISTED])


def _summary(step: Step, kind: StepKind, blocks: Sequence[Block]) -> str:
    text = f"{step_title(step)}: {kind}" if step != Step() else str(kind)
    if kind in (StepKind.SHAPE, StepKind.SPECTRUM):
        aside = ". They are read only with `mode`" if kind is StepKind.SHAPE else ""
        return f"{text}, {len(_modes(blocks))} mode(s){aside}"
    frames, times = (np.unique(np.hstack([getattr(b, key) for b in blocks])) for key in ("frame", "time"))
    clock = "frequency" if kind is StepKind.HARMONIC else "time"
    if not np.isfinite(times).all():
        return f"{text}, {len(frames)} frame(s)"
    span = f"{times[0]:g} to {times[-1]:g}" if len(times) > 1 else f"{times[0]:g}"
    return f"{text}, {len(frames)} frame(s), {clock} {span}"


def _responses(blocks: Sequence[Block], step: Step | None) -> Iterator[dict[str, Any]]:
    """For blocks of one step and kind."""
    kind = blocks[0].kind
    sizes: Counter[tuple[str, str, int]] = Counter()
    for block in blocks:
        most = np.unique(block.frame, return_counts=True)[1].max() if np.ndim(block.frame) else block.size
        sizes.update({(name, block.place, int(np.max(block.frame))): int(most) for name in offered(block)})
    several = {(name, place) for (name, place, _), size in sizes.items() if size > 1}
    for name, place in dict.fromkeys(key[:2] for key in sizes):
        response: dict[str, Any] = {"quantity": name}
        response |= {"place": place} if place else {}
        response |= {"step": step.name or step.number} if step and step.number else {}
        if kind is StepKind.SPECTRUM:
            yield from (response | mode for mode in _first_modes(blocks) if name not in mode)
        elif kind is StepKind.HARMONIC:
            yield response | {"reduction": "max"}
        elif kind is not StepKind.SHAPE:
            yield response | ({"reduction": "max", "frames": "last"} if (name, place) in several else {})


def _read(path: Path) -> tuple[str, list[Block]]:
    if is_vtu(path):
        return "a VTK grid", read_vtu(path).blocks
    if (layout := format_of(file := Lines(path))) == TABLE:
        return "a plain table", read_plain(path)
    return FORMATS[layout].title, FORMATS[layout].read(file)


def describe(path: Path) -> Iterator[str]:
    """Lines of YAML. Each response is followed by the value that it gives."""
    title, blocks = _read(path)
    yield f"# {_flow([path.name])[1:-1]} is {title}."
    groups: dict[tuple[Step, StepKind], list[Block]] = {}
    for block in blocks:
        groups.setdefault((block.step, block.kind), []).append(block)
    many_steps = len({step for step, _ in groups}) > 1
    used: Counter[str] = Counter()
    yield "responses:"
    for (step, kind), group in groups.items():
        if kind is StepKind.REFERENCE and any(block.kind is StepKind.INCREMENT for block in blocks):
            yield f"  # {step_title(step)}: {kind}. It is read only with `step`"
            continue
        yield f"  # {_summary(step, kind, group)}"
        for response in _responses(group, step if many_steps else None):
            words = [
                re.sub(r".*\.(?=[A-Za-z])", "", response["quantity"]),
                response.get("place"),
                "nd{nodal_diameter}".format(**response) if "nodal_diameter" in response else "",
                response.get("mode"),
            ]
            stem = re.sub(r"\W+", "_", " ".join(str(word) for word in words if word)).strip("_").lower()
            used[stem] += 1
            name = stem if used[stem] == 1 else f"{stem}__{used[stem]}"
            entry = _flow({name: {"file": path.name, **response}})[1:-1]
            try:
                yield f"  {entry}  # {reduce_blocks(blocks, Response.model_construct(**response)):.7g}"
            except TundishError as error:
                yield f"  # {entry}  # {error}"
