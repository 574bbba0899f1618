"""From a caller's keyword arguments to a checked study."""

import re
from collections.abc import Mapping
from itertools import count
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd

from tundish.common.in_memory import HELD_FUNCTION, held, holding
from tundish.common.messages import say
from tundish.common.wording import series
from tundish.config.keys import Study
from tundish.config.studies import load_config
from tundish.data.worksheet.outputs import outputs_in
from tundish.errors import ConfigError, TundishError
from tundish.readers.table import read_table
from tundish.readers.table_cells import ID_NAME
from tundish.readers.table_header import split_unit
from tundish.runs.functions.finding import function_file
from tundish.runs.functions.function import HeldFunction
from tundish.runs.functions.worker import imported

_NEED_FILES = {"solver": "runs its decks", "paper": "writes its folder", "open_choices": "reruns the study"}
_LISTS = ("inputs", "responses", "categorical", "extra_runs")
_ROW_NUMBERS = re.compile(r"Unnamed: \d+|index|level_\d+")  # what pandas calls an index that became a column


def _named(key: str, objects: Mapping[str, Any]) -> str:
    first = "DataFrame" if key == "table" else f"{key} DataFrame"
    names = (first + f" {k}" * (k > 1) for k in count(1))
    return next(name for name in names if name not in objects)


def _with_named_index(frame: pd.DataFrame) -> pd.DataFrame:
    """A copy, since what is worked out later must not see an edit. A named index is a column too."""
    for name in frame.columns[frame.columns.duplicated()]:
        raise TundishError(f"The frame has more than one column {name!r}.")
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    return frame.reset_index(named).set_axis(frame.index) if named else frame.copy()


def _plain(value: Any, key: str, objects: dict[str, Any]) -> Any:
    """As a config would hold it. A frame or a function goes into `objects`, and leaves its name."""
    if isinstance(value, pd.DataFrame):
        objects[name := _named(key, objects)] = _with_named_index(value)
        return name
    if callable(value):
        own = re.sub(r"\W", "", getattr(getattr(value, "func", value), "__name__", "")) or "function"
        objects[name := HELD_FUNCTION + own] = HeldFunction(value, {})
        return name if key == "function" else {"function": name}
    if isinstance(value, Mapping):
        return {_plain(name, "", objects): _plain(item, str(name), objects) for name, item in value.items()}
    if isinstance(value, list | tuple | range | np.ndarray | pd.Index | pd.Series):
        return [_plain(item, key, objects) for item in value]
    if isinstance(value, np.generic):
        return value.item()
    return str(value) if isinstance(value, PurePath) else value


def _with_levels_first(factor: Any) -> Any:
    """A catalogue's index holds its levels' names if it is text, even if it has no name."""
    table = factor.get("table") if isinstance(factor, Mapping) else None
    if isinstance(table, pd.DataFrame) and table.index.name is None and table.index.inferred_type == "string":
        return {**factor, "table": table.rename_axis("level")}
    return factor


def plain_keys(keys: Mapping[str, Any], objects: dict[str, Any]) -> dict[str, Any]:
    found = {}
    for key, value in keys.items():
        value = [value] if key in _LISTS and isinstance(value, str | pd.DataFrame | PurePath) else value
        if key in ("simulator", "physics") and isinstance(value, Mapping):
            # Its properties may be any objects.
            own = {name: item for name, item in value.items() if name != "properties"}
            found[key] = dict(value) | _plain(own, key, objects)
        elif key == "factors" and isinstance(value, Mapping):
            found[key] = _plain({name: _with_levels_first(own) for name, own in value.items()}, key, objects)
        else:
            found[key] = _plain(value, key, objects)
    return found


def _other_columns(keys: Mapping[str, Any], name: str) -> list[str]:
    """Those that have no other role. Each goes without its unit, unless a key spells that out."""
    roles = ("table", "responses", "along", "over", "replicates")
    study = _study({key: keys[key] for key in roles if key in keys} | {"inputs": ["\0"]}, name, 1)
    marks = [*map(keys.get, ("group", "along", "run_column")), (keys.get("always_train") or {}).get("column")]
    marks += (keys.get("runouts") or {}).values()
    marks += [study.over] if isinstance(study.over, str) else study.over or []
    taken = [*study.result_columns, *study.outputs, "run", *(mark for mark in marks if isinstance(mark, str))]
    options: dict[str, Any] = {key: keys.get(key) for key in ("sheet", "decimal", "encoding")}
    # Among headers that are numbers, only a name shows which row is the header.
    first = [str(column) for column in getattr(held(study.table), "columns", []) if study.curves][:1]
    table = read_table(
        study.table or "", [] if study.curves else study.result_columns, optional=[*taken, *first], **options
    )
    stations = re.compile("|".join(rf"({re.escape(curve)}[\W_]*|-)?\d" for curve in study.curves) or "(?!)")
    others = {
        head: own
        for head, own in zip(table.header, table.names, strict=True)
        if head and own not in taken and not stations.match(head)
    }
    counters = [
        head
        for head, own in others.items()
        if _ROW_NUMBERS.fullmatch(head)
        or (ID_NAME.fullmatch(head) and len({*table.cells(own)}) == len(table))
    ]
    if counters:
        say(f"{name}: {series(counters)} only names the rows, and is no input. `inputs` overrules that.")
    outputs = {} if study.curves else outputs_in(table, [*taken, *(others[head] for head in counters)])
    if outputs:
        left_out = series([*outputs])
        say(f"{name}: the inputs leave out {left_out}, as results or records. `inputs` overrules that.")
    for column in (column for column, why in outputs.items() if "`runouts`" in why):
        say(f"{name}: left out {column!r}: {outputs[column]}.")
    others = {head: own for head, own in others.items() if head not in counters and own not in outputs}
    return [head if head in repr(keys) else own for head, own in others.items()]


def _with_column_types(keys: dict[str, Any], study: Study) -> dict[str, Any]:
    """A frame's categorical column is a category even if its levels are numbers."""
    types = {str(name): own for name, own in getattr(held(study.table), "dtypes", {}).items()}
    used = {name: own for head, own in types.items() for name in (head, split_unit(head)[0])}
    for name in (*study.inputs, *study.outputs, *study.curves.values()):
        if getattr(used.get(name), "kind", "") == "m":
            raise TundishError(
                f"{name!r} holds durations. Give them as numbers, as `.dt.total_seconds()` does."
            )
    categories = {name: own.categories for name, own in used.items() if isinstance(own, pd.CategoricalDtype)}
    numeric = {name for name, levels in categories.items() if levels.dtype.kind in "fiu"}
    coded = [name for name in study.inputs if name in numeric and name not in study.factors]
    return keys | {"categorical": [*dict.fromkeys([*keys.get("categorical", []), *coded])]} if coded else keys


def _study(keys: Mapping[str, Any], name: str, seed: int) -> Study:
    return load_config({"seed": _plain(seed, "seed", {}), "studies": {name: keys}}).studies[name]


def study_of(keys: dict[str, Any], objects: dict[str, Any], name: str, seed: int) -> Study:
    """A function that is named by its file is imported into `objects`, so that no store is written."""
    for key in filter(keys.get, _NEED_FILES):
        cause = (
            f"this {_NEED_FILES[key]} through the workflow. Put the study in config.yaml, for `tundish run`."
        )
        raise ConfigError(f"studies.{name}.{key}", cause)
    if not (keys.get("table") or keys.get("simulator")):
        raise TundishError("Give a DataFrame of results, or `factors` and a `simulator` that makes them.")
    with holding(objects.get):
        if keys.get("table") and not (keys.get("inputs") or keys.get("factors")):
            keys = keys | {"inputs": _other_columns(keys, name)}
        study = _study(keys, name, seed)
        if (typed := _with_column_types(keys, study)) is not keys:
            study = _study(typed, name, seed)
    for model in (study.simulator, study.physics):
        if model and model.function and model.function not in objects:
            function = imported(function_file(model).resolve(), model.function.rpartition(":")[2])
            objects[model.function] = HeldFunction(function, {})
    return study
