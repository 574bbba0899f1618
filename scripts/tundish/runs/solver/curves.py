"""From the blocks of an output file to a curve. Errors are worded to follow the file's name."""

import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from tundish.config.keys.solver import Response
from tundish.data.traces import Trace, refuse_turning, trace_of
from tundish.errors import TundishError
from tundish.runs.output.blocks import Block, StepKind
from tundish.runs.solver.envelope import by_sections, is_sawtooth
from tundish.runs.solver.quantities import find_quantity, folded, offered
from tundish.runs.solver.reduction import FrameRows, frames_at, histories, refuse_diverged, rows_of
from tundish.runs.solver.selection import select, step_title

CLOCKS = {"time": StepKind.INCREMENT, "totaltime": StepKind.INCREMENT, "frequency": StepKind.HARMONIC}
_SAME_PLACE = 1e-6  # of the curve's length, and of its values' size


def _several(response: Response, where: str) -> TundishError:
    return TundishError(
        f"{response.quantity} has several values {where}. Narrow it with `place`, `node` or `element`, "
        "or use `reduction: max` or `min`."
    )


def _one_each(keys: np.ndarray, values: np.ndarray, response: Response, where: str) -> np.ndarray:
    """A value for each distinct key, in the keys' order."""
    refuse_diverged(values, response.quantity)
    order = np.argsort(keys, kind="stable")
    starts = np.unique(keys[order], return_index=True)[1]
    least, most = np.minimum.reduceat(values[order], starts), np.maximum.reduceat(values[order], starts)
    if response.reduction == "last" and (most - least > _SAME_PLACE * np.abs(values).max()).any():
        raise _several(response, where)
    return least if response.reduction == "min" else most


def _total_times(rows: FrameRows, picked: Sequence[Block]) -> np.ndarray:
    """By frame. A step with a clock of its own starts where the one before it ends."""
    steps, times, before = {block.step.rank: block.step for block in picked}, [np.zeros(1)], None
    for history in histories(rows, steps):
        step, own = steps[rows.steps[history[0]]], rows.times[history]
        if before and not (step.total_time and own[0] >= times[-1][-1]):
            if picked[0].kind is StepKind.HARMONIC or not before.number or step.number != before.number + 1:
                choose = f"Choose one with `step`: this is {step_title(step)}."
                advice = choose if step.number else "Write total times."
                raise TundishError(f"its clock starts again after {times[-1][-1]:g}. {advice}")
            own = own + times[-1][-1]
        times.append(own)
        before = steps[rows.steps[history[-1]]]
    return np.concatenate(times[1:])


def other_quantity(blocks: Sequence[Block], along: str) -> list[Block]:
    try:
        found = find_quantity(along, blocks, " to run along")
    except TundishError as error:
        raise TundishError(f"{error} A curve can also run along `time`, `frequency` or `node`.") from None
    return [block._replace(columns={along: offered(block)[name](block)}) for block, name in found]


def positions(block: Block, others: Sequence[Block]) -> np.ndarray:
    """Of each row: in its own table, or else by its label in another."""
    for other in reversed(others):
        column, shared = next(iter(other.columns.values())), block.labels.keys() & other.labels.keys()
        alike = (other.size, other.place) == (block.size, block.place)
        if alike and all(np.array_equal(block.labels[name], other.labels[name]) for name in shared):
            return column
        if "node" in shared and np.isin(block.labels["node"], other.labels["node"]).all():
            order = np.argsort(other.labels["node"], kind="stable")
            return column[order[np.searchsorted(other.labels["node"], block.labels["node"], sorter=order)]]
    raise TundishError(
        f"{next(iter(others[0].columns))} is not given at the places of {next(iter(block.columns))}."
    )


def _across(blocks: Sequence[Block], own: Sequence[Block], along: str) -> list[np.ndarray]:
    """The other coordinates of these blocks' rows, as far as the file gives them."""
    found = []
    for name in (along[:-1] + axis for axis in _siblings(along)):
        with suppress(TundishError):
            others = other_quantity(blocks, name)
            found.append(np.concatenate([positions(block, others) for block in own]))
    return found


def _siblings(along: str) -> list[str]:
    """The endings of the other coordinates' names, if `along` is one such as x, COOR1 or COORD.Z."""
    match = re.fullmatch(r"(?:.*[.\W_])?(?:(?:coord?)?([xyz])|coord?([123]))", folded(along))
    return [axis for axis in ("xyz" if match[1] else "123") if axis != match[0][-1]] if match else []


def _over_places(places: np.ndarray, across: np.ndarray, values: np.ndarray, response: Response) -> Trace:
    """`across` has a row for each other coordinate."""
    along, sign = response.along or "", -1 if response.reduction == "min" else 1
    keys = (places / (_SAME_PLACE * np.ptp(places) or 1)).round()
    _, first, station = np.unique(keys, return_index=True, return_inverse=True)
    trace = Trace(places[first], _one_each(keys, values, response, f"at one {along}"))
    if not _siblings(along):
        return trace
    jagged, found = is_sawtooth(trace.values), None
    if len(across) and np.isfinite(across).all():
        if jagged or response.reduction != "last":
            found = by_sections(np.column_stack([trace.at[station], *across]), sign * values)
        if found and response.reduction == "last":
            raise _several(response, f"across the mesh at one {along}")
    elif jagged and response.reduction != "last":
        raise TundishError(
            f"{response.quantity} jumps from one {along} to the next, as across an unstructured mesh. Write "
            "the other coordinates too, so that it can be cut into sections. If the places lie on one line, "
            "leave `reduction` out."
        )
    return Trace(found[0], sign * found[1]) if found else trace


def _profile(blocks: Sequence[Block], picked: Sequence[Block], response: Response, along: str) -> Trace:
    """Over the places of the last frame, or at the response's `time`."""
    rows = rows_of(picked)
    weights = {rows.frames.max(): 1.0} if response.time is None else frames_at(response.time, rows, picked)
    by_label = all(folded(along) in block.labels for block in picked)
    others, traces = [] if by_label else other_quantity(blocks, along), []
    for frame in weights:
        own = [block for block in picked if np.any(block.frame == frame)]
        places = [block.labels[folded(along)] if by_label else positions(block, others) for block in own]
        values = [np.where(block.frame == frame, block.columns[response.quantity], np.nan) for block in own]
        columns = [np.concatenate(places), np.concatenate(values), *_across(blocks, own, along)]
        table = np.array(columns, float)
        table = table[:, ~np.isnan(table[1])]
        traces.append(_over_places(table[0], table[2:], table[1], response))
    at = traces[0].at
    parts = [weight * np.interp(at, *trace) for weight, trace in zip(weights.values(), traces, strict=True)]
    return Trace(at, np.sum(parts, axis=0))


def _history(blocks: Sequence[Block], picked: Sequence[Block], response: Response, along: str) -> Trace:
    """A point for each frame, along the clock or along another quantity of the same place."""
    rows = rows_of(picked)
    frames, values = np.unique(rows.frames), _one_each(rows.frames, rows.values, response, "in a frame")
    if folded(along) in CLOCKS and np.isfinite(rows.times).all():
        return trace_of(_total_times(rows, picked), values)
    asked = response.replacing(quantity=along)
    other_quantity(blocks, along)
    other = rows_of(select(blocks, asked))
    by_frame = _one_each(other.frames, other.values, asked, "in a frame")
    at = dict(zip(np.unique(other.frames), by_frame, strict=True))
    stations = np.array([at.get(frame, np.nan) for frame in frames])
    refuse_turning(stations[known := ~np.isnan(stations)], along, values[known])
    return trace_of(stations, values)


def curve_in(blocks: Sequence[Block], response: Response, coordinates: Sequence[Block] = ()) -> Trace:
    along = response.along or ""
    kind = CLOCKS.get(folded(along))
    picked = []
    with suppress(TundishError):  # the clock tells a harmonic step from a general one
        picked = select([block for block in blocks if block.kind is kind], response)
    picked = picked or select(blocks, response)
    rows = rows_of(picked)
    if not len(rows.values):
        raise TundishError(f"{response.quantity} has no value.")
    one_each = len(np.unique(rows.frames)) == len(rows.frames)
    is_list = len(picked) == 1 and np.isnan(rows.times).all() and one_each
    if is_list and _siblings(along) and response.reduction != "last":  # of places that have no labels
        rows = rows_of(picked := [picked[0]._replace(frame=0)])
    over_places = response.time is not None or len(np.unique(rows.frames)) < len(rows.frames)
    if over_places and not (kind and np.isfinite(rows.times).all()):
        trace = _profile([*blocks, *coordinates], picked, response, along)
    else:
        trace = _history(blocks, picked, response, along)
    if len(trace.at) < 2:
        raise TundishError(
            f"{response.quantity} has only one point along {along}. Have the solver write more."
        )
    return Trace(trace.at, trace.values * response.scale)
