"""A study's folds. They are fixed once, from the whole table."""

from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np

from tundish.common.files import PathLike, read_json, write_json
from tundish.common.grouping import deal
from tundish.common.seeds import stream
from tundish.config.keys import Study
from tundish.config.keys.training import NEW_SETTING, RowChoice
from tundish.data.dataset import Dataset
from tundish.errors import TundishError
from tundish.model.layout import NEVER_TESTED, Layout

LATER = "later"  # the scheme that predicts each stretch of a log from the rows before it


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


def picked_rows(data: Dataset, rows: RowChoice) -> np.ndarray:
    """A mask for the config's {column, equals} or {from, to}. It must take some rows and leave some."""
    if rows.column:
        picked = np.array([_same_value(cell, rows.equals) for cell in data.marks[rows.column]])
    else:
        assert rows.first and rows.last
        positions = np.arange(1, len(data.runs) + 1)
        picked = (positions >= rows.first) & (positions <= rows.last)
        if rows.last > len(data.runs):
            raise TundishError(
                f"The config picks rows by {rows.given()}, but there are {len(data.runs)} rows."
            )
    if picked.all() or not picked.any():
        raise TundishError(
            f"The config picks rows by {rows.given()}, which matches {'every' if picked.any() else 'no'} row."
        )
    return picked


def validation_folds(units: np.ndarray, scheme: str, study: Study) -> np.ndarray:
    """Each row's fold in the nested validation."""
    tested, folds = units != NEVER_TESTED, units.copy()
    count = study.validation.fold_count(int(units.max()) + 1)
    if scheme == LATER:
        folds[tested] = units[tested] * count // (units.max() + 1)
    else:
        folds[tested] = deal(units[tested], count, stream(study.seed, study.name, "folds", scheme))
    return folds


def experiment_folds(data: Dataset, units: Units, test: str | RowChoice) -> np.ndarray:
    """Each row's fold when one unit is left out at a time, or when the config picks the test rows."""
    if isinstance(test, str):
        if units.named(test) not in units.schemes:
            raise TundishError("An experiment has `test: group`, but the study has no `group` and no curves.")
        return units.schemes[units.named(test)]
    same = units.layout.settings
    return np.where(np.isin(same, same[picked_rows(data, test)]), 0, NEVER_TESTED)


def folds_in(span: str) -> range:
    """A job is named after its first and its last fold, as in `0-31`."""
    first, last = map(int, span.split("-"))
    return range(first, last + 1)
