"""From a table, or a caller's DataFrame, to a model's inputs."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from tundish.data.dataset import Variable
from tundish.errors import TundishError, nearest_hint
from tundish.readers.table_columns import Table
from tundish.readers.table_header import split_unit

if TYPE_CHECKING:
    import pandas as pd


def _same_unit(written: str, fitted: str) -> bool:
    """Letter case counts, as in mPa and MPa, unless the header is all in one case."""
    written, fitted = (
        re.sub(r"(?i)[\s°*·^]|deg", "", unicodedata.normalize("NFKC", unit)) for unit in (written, fitted)
    )
    return written in (fitted, fitted.upper(), fitted.lower())


def refuse_other_units(table: Table, inputs: Sequence[Variable]) -> None:
    for variable in inputs:
        unit = table.units.get(variable.name)
        if unit and variable.unit and not _same_unit(unit, variable.unit):
            raise TundishError(
                f"{table.source}, column {variable.name!r}: it is in {unit}, and the model was fitted in "
                f"{variable.unit}. Convert it, or take the unit off the header if they are the same."
            )


def table_matrix(table: Table, inputs: Sequence[Variable]) -> np.ndarray:
    """NaN for a block that the table does not name."""
    x = np.full((len(table), len(inputs)), np.nan)
    for k, v in enumerate(inputs):
        if v.name in table or not v.block:
            x[:, k] = table.positions(v.name, v.levels) if v.levels else table.numbers(v.name)
    return x


def _column(frame: pd.DataFrame, variable: Variable, optional: bool) -> pd.Series | None:
    """An exact match wins; then letter case, padding and the unit in brackets are let go."""
    names, name, unit = [str(column) for column in frame.columns], variable.name, variable.unit
    spellings = {text.casefold() for text in (name, f"{name} [{unit}]", f"{name} ({unit})")}
    exact = [k for k, candidate in enumerate(names) if candidate == name]
    found = exact or [k for k, candidate in enumerate(names) if candidate.strip().casefold() in spellings]
    if not found and optional:
        return None
    for other in (each for each in names if not found and split_unit(each)[0] == name):
        fitted = f"in {unit}" if unit else "without a unit"
        raise TundishError(
            f"The frame has {other!r}, and the model was fitted {fitted}. Convert or rename it."
        )
    if len(found) != 1:
        cause = "more than one column" if found else "no column"
        raise TundishError(
            f"The frame has {cause} {name!r}. {'' if found else nearest_hint(name, names)}".strip()
        )
    return frame.iloc[:, found[0]]


def as_rows(given: Any) -> pd.DataFrame:
    """Of a frame, of columns by name, or of one row's values by name."""
    import pandas as pd  # `tundish predict` is spared the import

    is_one_row = isinstance(given, dict | pd.Series) and not any(map(np.ndim, dict(given).values()))
    return pd.DataFrame([given] if is_one_row else given)


def input_matrix(frame: pd.DataFrame, inputs: Sequence[Variable]) -> np.ndarray:
    """Anything but clean numbers goes through the table reader, for its rules and its messages."""
    columns = []
    for variable in inputs:
        if (values := _column(frame, variable, variable.block)) is None:
            columns.append(np.full(len(frame), np.nan))
            continue
        if not variable.levels and values.dtype.kind in "fiu":
            numbers = values.to_numpy(float, na_value=np.nan)
            if np.isfinite(numbers).all():
                columns.append(numbers)
                continue
        cells = ["" if gap else str(value).strip() for value, gap in zip(values, values.isna(), strict=True)]
        table = Table("The frame", [variable.name], [variable.name], [cells], list(frame.index), {})
        columns.append(table_matrix(table, [variable])[:, 0])
    return np.column_stack(columns)


def stations_in(frame: pd.DataFrame, alongs: Sequence[Variable]) -> dict[str, np.ndarray]:
    """Of those that it has a column for."""
    present = [along for along in alongs if _column(frame, along, optional=True) is not None]
    return {along.name: input_matrix(frame, [along])[:, 0] for along in present}
