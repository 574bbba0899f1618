"""A study's folds. They are fixed once, from the whole table."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np

from tundish.config.batches import NEW_SETTING, fold_count
from tundish.dataset import Dataset
from tundish.errors import TundishError
from tundish.files import PathLike, read_json, write_json
from tundish.grouping import deal
from tundish.models.layout import NEVER_TESTED, Layout, anchoring_rows, essential_rows, stretches
from tundish.seeds import stream
from tundish.structure.finding import find_layout

LATER, STRETCHES = "later", 4  # the scheme that predicts each stretch of a log from the rows before it


class Units(NamedTuple):
    """What is held out together."""

    schemes: dict[str, np.ndarray]  # `row`, and perhaps `group` or `later`: each row's unit, numbered from 0
    layout: Layout

    @property
    def headline(self) -> str:
        """The scheme whose error is that of a new setting."""
        return list(self.schemes)[-1]

    def named(self, test: Any) -> Any:
        """An experiment's `test`, with the default spelled out."""
        return self.headline if test == NEW_SETTING else test

    def save(self, path: PathLike) -> None:
        layout = {k: v.tolist() if isinstance(v, np.ndarray) else v for k, v in asdict(self.layout).items()}
        schemes = {name: units.tolist() for name, units in self.schemes.items()}
        counts = {name: max(units) + 1 for name, units in schemes.items()}
        write_json(path, {"counts": counts, "schemes": schemes, "layout": layout})

    @classmethod
    def load(cls, path: PathLike) -> "Units":
        stored = read_json(path)
        layout = {k: np.array(v) if isinstance(v, list) else v for k, v in stored["layout"].items()}
        fields: dict[str, Any] = layout | {"condition": tuple(stored["layout"]["condition"])}
        return cls({name: np.array(units) for name, units in stored["schemes"].items()}, Layout(**fields))


def _same_value(cell: str, wanted: Any) -> bool:
    if isinstance(wanted, bool):
        return cell.casefold() in (("1", "true", "yes") if wanted else ("0", "false", "no"))
    try:
        return float(cell) == float(wanted)
    except ValueError:
        return cell == str(wanted)


def picked_rows(data: Dataset, rows: Mapping[str, Any]) -> np.ndarray:
    """A mask for the config's {column, equals} or {from, to}. It must take some rows and leave some."""
    if "column" in rows:
        picked = np.array([_same_value(cell, rows["equals"]) for cell in data.marks[rows["column"]]])
    else:
        positions = np.arange(1, len(data.runs) + 1)
        picked = (positions >= rows["from"]) & (positions <= rows["to"])
        if rows["to"] > len(data.runs):
            raise TundishError(f"The config picks rows by {dict(rows)}, but there are {len(data.runs)} rows.")
    if picked.all() or not picked.any():
        raise TundishError(
            f"The config picks rows by {dict(rows)}, which matches {'every' if picked.any() else 'no'} row."
        )
    return picked


def _numbered(labels: np.ndarray, exempt: np.ndarray) -> np.ndarray:
    tested = ~np.isin(labels, labels[exempt])
    units = np.full(len(labels), NEVER_TESTED)
    units[tested] = np.unique(labels[tested], return_inverse=True)[1]
    return units


def find_units(data: Dataset, study: Mapping[str, Any], wants_curves: bool = False) -> Units:
    layout, levels = find_layout(data, study.get("group"), wants_curves), data.level_counts
    exempt = (
        picked_rows(data, study["always_train"]) if "always_train" in study else np.zeros(layout.size, bool)
    )
    essential = essential_rows(data.x, levels, layout.settings, layout.designed)
    schemes = {"row": _numbered(layout.settings, exempt | essential)}
    if schemes["row"].max() < 1:
        raise TundishError("`always_train` leaves fewer than 2 rows to test on.")
    if layout.groups is not None:
        # Groups that the config states are all tested.
        anchoring = "group" not in study and anchoring_rows(data.x, levels, layout)
        schemes["group"] = _numbered(layout.groups, exempt | anchoring)
    if layout.ordered:
        later = stretches(layout.size, STRETCHES)
        tested = ~exempt & (later != NEVER_TESTED)
        later[~tested], later[tested] = NEVER_TESTED, np.unique(later[tested], return_inverse=True)[1]
        schemes[LATER] = later
    return Units({name: units for name, units in schemes.items() if units.max() >= 0}, layout)


def validation_folds(units: np.ndarray, scheme: str, study: Mapping[str, Any]) -> np.ndarray:
    """Each row's fold in the nested validation."""
    tested, folds = units != NEVER_TESTED, units.copy()
    count = fold_count(int(units.max()) + 1, study["validation"])
    if scheme == LATER:
        folds[tested] = units[tested] * count // (units.max() + 1)
    else:
        folds[tested] = deal(units[tested], count, stream(study["seed"], study["name"], "folds", scheme))
    return folds


def experiment_folds(data: Dataset, units: Units, test: str | Mapping[str, Any]) -> np.ndarray:
    """Each row's fold when one unit is left out at a time, or when the config picks the test rows."""
    if isinstance(test, str):
        if units.named(test) not in units.schemes:
            raise TundishError("An experiment has `test: group`, but the study has no `group` and no curves.")
        return units.schemes[units.named(test)]
    same = units.layout.settings
    return np.where(np.isin(same, same[picked_rows(data, test)]), 0, NEVER_TESTED)
