"""Results, joined to the runs that they were made for."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from tundish.common.files import PathLike, read_runs_csv
from tundish.common.limits import MAX_ROWS
from tundish.common.wording import DROP_ADVICE, listed
from tundish.config.keys import Study
from tundish.doe.factors import categorical_factors
from tundish.doe.fidelity import planned_levels
from tundish.errors import TundishError, raise_all
from tundish.readers.table import Table, read_table


def read_runs(path: PathLike, study: Study) -> pd.DataFrame:
    """A batch of runs that the workflow wrote, with categorical levels kept as text.

    One that names no level of `fidelity` checks what the model says, and so is made at the best.
    """
    runs = read_runs_csv(path, categorical_factors(study))
    if study.fidelity and study.fidelity.input not in runs:
        runs[study.fidelity.input] = planned_levels(study)[-1]
    return runs


def read_results(path: PathLike, study: Study) -> Table:
    """The table that the workflow wrote of a batch's results."""
    return read_table(path, ["run", *study.responses], decimal=".", min_rows=0, max_rows=MAX_ROWS, keep="all")


def rows_of_runs(runs: Sequence[str], results: Table, drop: bool = False) -> np.ndarray:
    """Each run's row in `results`, or -1 for one that is absent, which only `drop` allows."""
    planned = set(runs)
    rows: dict[str, int] = {}
    faults = []
    for index, run in enumerate(results.text("run")):
        if run not in planned:
            faults.append(results.error(index, "run", f"run {run!r} is not among the planned runs."))
        elif rows.setdefault(run, index) != index:
            earlier = results.rows[rows[run]]
            faults.append(results.error(index, "run", f"run {run!r} is also in row {earlier}."))
    absent = [run for run in runs if run not in rows]
    if absent and not drop:
        faults.append(TundishError(f"{results.source} has no row for {listed('run', absent)}. {DROP_ADVICE}"))
    raise_all(faults)
    return np.array([rows.get(run, -1) for run in runs], int)


def join_results(study: Study, runs: PathLike, results: Table) -> pd.DataFrame:
    """`runs` with a column for each response. Under `missing: drop`, a failed or absent result is NaN."""
    joined, drop = read_runs(runs, study), study.missing == "drop"
    rows = rows_of_runs(list(joined["run"]), results, drop)
    for name in study.responses:
        values = results.numbers(name, gaps=True)
        if not (drop or study.keeps_gaps) and np.isnan(values).any():
            index = int(np.isnan(values).argmax())
            advice = f"Run {results.text('run')[index]!r} has no result. {DROP_ADVICE}"
            raise results.gap_error([index], name, advice)
        joined[name] = np.append(values, np.nan)[rows]
    return joined
