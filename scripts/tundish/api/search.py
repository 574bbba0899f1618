"""What a search has made, and what it found."""

from collections.abc import Sequence
from typing import Any

from tundish.common.files import PathLike
from tundish.config.keys import Study
from tundish.data.dataset import Dataset
from tundish.data.ingest.levels import every_run
from tundish.data.traces import load_traces
from tundish.optimise.search.answer import best_runs, optimum_table, unfinished
from tundish.optimise.search.folds import with_search_folds
from tundish.optimise.search.record import search_table, with_search_runs
from tundish.optimise.search.state import State
from tundish.validation.folds import Units


def gathered(
    study: Study, planned: Dataset, units: Units, made: Dataset, files: Sequence[PathLike]
) -> dict[str, Any]:
    """The list of its runs, and the dataset and folds that have them as rows that are never tested.

    `files` hold each batch's curves and fields.
    """
    data = with_search_runs(
        planned, state := State(study, made), load_traces(*files) if planned.fields else {}
    )
    return {
        "search": search_table(state),
        "table": every_run(study, data),
        "made": made,
        "arrays": data,
        "folds": with_search_folds(units, data),
    }


def best_of_search(study: Study, made: Dataset) -> dict[str, Any]:
    rows, notes = best_runs(state := State(study, made, every_response=True))
    notes_by_kind = {"missing": notes, "unfinished": list(unfinished(state))}
    return {"optimum": optimum_table(state, rows), "notes": notes_by_kind}
