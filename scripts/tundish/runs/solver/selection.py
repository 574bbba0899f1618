"""Narrowing a file's blocks to those that a response means. Errors are worded to follow the file's name."""

from collections.abc import Iterable, Sequence

import numpy as np

from tundish.config.keys.solver import Response
from tundish.errors import TundishError, nearest_hint
from tundish.runs.output.blocks import PLACE_LABELS, Block, Step, StepKind
from tundish.runs.solver.quantities import find_quantity, folded, offered

_UNNUMBERED = (
    "CalculiX up to 2.20 prints no step numbers, and only some follow from a .sta file beside it. "
    "Use `time`, or the .frd file."
)


def step_title(step: Step) -> str:
    return f"step {step.number or '?'}" + (f" {step.name!r}" if step.name else "")


def _listed_steps(blocks: Iterable[Block]) -> str:
    kinds: dict[Step, dict[str, None]] = {}
    for block in blocks:
        kinds.setdefault(block.step, {})[block.kind] = None
    text = "; ".join(f"{step_title(step)} ({', '.join(found)})" for step, found in kinds.items())
    return f"{text}." + (f" {_UNNUMBERED}" if any(s.total_time and not s.number for s in kinds) else "")


def _names_of(place: str) -> list[str]:
    """Abaqus names a region PART.SET, and either half will do. In its .dat file a set is ASSEMBLY_SET."""
    return [place, *place.split(".", 1), place.rpartition(".")[0], place.removeprefix("ASSEMBLY_")]


def _at_place(blocks: Sequence[Block], key: str, name: str) -> list[Block]:
    known = list(dict.fromkeys(filter(None, (getattr(block, key) for block in blocks))))
    if not known:
        raise TundishError(
            f"its columns have no {key}s. Name the column in `quantity`, and leave `{key}` out."
        )
    exact = {place for place in known if name in _names_of(place)}
    meant = exact or {place for place in known if folded(name) in map(folded, _names_of(place))}
    if len(set(map(folded, meant))) < len(meant) and not exact:
        raise TundishError(f"{name!r} could be any of: {', '.join(sorted(meant))}. Spell it exactly.")
    if not meant:
        raise TundishError(f"it has no {key} {name!r}. {nearest_hint(name, known)}")
    return [block for block in blocks if getattr(block, key) in meant]


def _in_step(blocks: Sequence[Block], step: int | str, quantity: str) -> list[Block]:
    alike = [b for b in blocks if step == b.step.number or folded(str(step)) == folded(b.step.name)]
    if found := [block for block in alike if block.step.name == step] or alike:
        return found
    if all(block.step == Step() for block in blocks):
        raise TundishError(f"it gives no step for {quantity}. Leave `step` out.")
    raise TundishError(f"{quantity} is not in step {step}, but in {_listed_steps(blocks)}")


def _of_one_analysis(blocks: Sequence[Block], quantity: str, wants_mode: bool) -> list[Block]:
    """A mode's size is arbitrary, so it is read only when it is asked for."""
    order = [
        (StepKind.INCREMENT, StepKind.HARMONIC),
        (StepKind.REFERENCE,),
        (StepKind.SPECTRUM,),
        (StepKind.SHAPE,),
    ]
    for kinds in order[2:] if wants_mode else order:
        if not (found := [block for block in blocks if block.kind in kinds]):
            continue
        if kinds == (StepKind.SHAPE,) and not wants_mode:
            raise TundishError(
                f"{quantity} is only in mode shapes, whose size is arbitrary. To read one, give its `mode`."
            )
        if len({block.kind if StepKind.INCREMENT in kinds else block.step for block in found}) > 1:
            raise TundishError(f"{quantity} needs a `step`. It is in {_listed_steps(found)}")
        return found
    raise TundishError(f"{quantity} is in no mode. Leave `mode` out.")


def _label_meant(blocks: Sequence[Block], number: int) -> str:
    """Whether a bare number under `place` is a node or an element."""
    if not any(block.labels.keys() & PLACE_LABELS for block in blocks):
        raise TundishError(
            "its columns have no places. Name the column in `quantity`, and leave `place` out."
        )
    hits: dict[str, list[list[int]]] = {
        kind: [
            (block.labels[kind] == number).nonzero()[0].tolist() if kind in block.labels else []
            for block in blocks
        ]
        for kind in ("node", "element")
    }
    found = [kind for kind, rows in hits.items() if any(rows)]
    if not found:
        raise TundishError(f"it has no node or element {number}. {blocks[0].absent}".strip())
    if len(found) > 1 and hits["node"] != hits["element"]:
        raise TundishError(
            f"{number} is both a node and an element. In place of `place`, give `node: {number}` or "
            f"`element: {number}`."
        )
    return found[0]


def _with_label(blocks: Sequence[Block], kind: str, number: int, quantity: str) -> list[Block]:
    cut = [block.rows(block.labels[kind] == number) for block in blocks if kind in block.labels]
    if not cut:
        raise TundishError(f"{quantity} is not given by {kind}. Leave `{kind}` out.")
    found = [block for block in cut if block.size]
    if not found:
        why = "Rows that are all zero are not printed." if cut[0].sparse else cut[0].absent
        raise TundishError(f"{quantity} has no {kind} {number}. {why * (kind in PLACE_LABELS)}".strip())
    if kind not in PLACE_LABELS:
        return found
    if len(parts := dict.fromkeys(block.part for block in found)) > 1:
        raise TundishError(
            f"there is a {kind} {number} in each of {', '.join(parts)}. Choose one with `part`."
        )
    listed, places = {block.frame for block in found if block.sparse}, {block.place for block in found}
    return found + [b.zero_row() for b in cut if b.sparse and b.place in places and b.frame not in listed]


def _refuse_lost_frame(blocks: Sequence[Block], picked: Sequence[Block]) -> None:
    """A file cut between two blocks would otherwise pass off the frame before as the last."""
    framed = [block for block in blocks if isinstance(block.frame, int)]
    if not framed or any(block.sparse for block in picked):
        return
    final = int(framed[-1].frame)
    last, before = (
        [(block.step, block.kind, block.place, *block.columns) for block in framed if block.frame == frame]
        for frame in (final, final - 1)
    )
    wanted = [block.frame for block in picked if isinstance(block.frame, int)]
    if last == before[:-1][: len(last)] and wanted.count(final) < wanted.count(final - 1):
        raise TundishError("the file is cut short: its last frame lacks values that the one before has.")


def _refuse_unlike(picked: Sequence[Block], response: Response, is_component: bool) -> None:
    """Rows that have one name and mean different things."""
    quantity = response.quantity
    if is_component and len({block.local for block in picked if block.size}) > 1:
        local, plain = (", ".join({b.place: 0 for b in picked if b.local is side}) for side in (True, False))
        raise TundishError(
            f"{quantity} is along local axes in {local}, and along global ones in {plain}. Choose with "
            "`place`, or print it with GLOBAL=YES."
        )
    diameters = sorted({number for block in picked for number in block.labels.get("nodal_diameter", ())})
    is_extreme = picked[0].kind is StepKind.SPECTRUM and response.reduction != "last"
    if len(diameters) > 1 and not is_extreme:
        listed = ", ".join(f"{number:g}" for number in diameters)
        raise TundishError(
            f"each of the nodal diameters {listed} has its own modes. Choose with `nodal_diameter`."
        )


def select(blocks: Sequence[Block], response: Response) -> list[Block]:
    """Blocks of one kind of analysis, each with the response's quantity as its only column."""
    quantity, place, picked = response.quantity, response.place, list(blocks)
    for key, name in (("part", response.part), ("place", place)):
        if isinstance(name, str):
            picked = _at_place(picked, key, name)
    found = find_quantity(quantity, picked, f" at {place}" if isinstance(place, str) else "")
    name_in = {tuple(block.columns): name for block, name in found}
    picked = [block for block, _ in found]
    if response.step is not None:
        picked = _in_step(picked, response.step, quantity)
    picked = _of_one_analysis(picked, quantity, response.mode is not None)
    if damage := next((block.damage for block in picked if block.damage), ""):
        raise TundishError(damage)
    _refuse_lost_frame(blocks, picked)
    labels = response.model_dump(include={"nodal_diameter", "mode", *PLACE_LABELS}, exclude_none=True)
    if isinstance(place, int):
        labels.setdefault(_label_meant(picked, place), place)
    for kind, number in labels.items():
        picked = _with_label(picked, kind, number, quantity)
    _refuse_unlike(picked, response, any(name in block.columns for block, name in found))

    def values(block: Block) -> np.ndarray:
        return offered(block)[name_in[tuple(block.columns)]](block)

    filled = [block.zero_row() if block.sparse and not block.size else block for block in picked]
    return [block._replace(columns={quantity: values(block)}) for block in filled]
