"""What the report says of the levels of a catalogue that were never run."""

from collections.abc import Iterator

import numpy as np

from tundish.common.wording import counted, listed, series
from tundish.data.catalogue import Catalogued
from tundish.model.likeness import FEWEST_RUN, likeness
from tundish.report.results import Results
from tundish.validation.unrun import input_held_out

MOST_NAMED = 8
FIRM = 8  # levels, from which their errors give a fair idea of another's


def catalogue_sentences(results: Results) -> Iterator[str]:
    data = results.data
    tested = {input_held_out(scheme): int(units.max()) + 1 for scheme, units in results.units.schemes.items()}
    for k, (variable, count) in enumerate(zip(data.inputs, data.level_counts, strict=True)):
        if not isinstance(count, Catalogued):
            continue
        name, levels, found = results.label(variable.name), variable.levels, likeness(data.x[:, k], count)
        if not (unrun := [levels[level] for level in np.flatnonzero(found.rows == 0)]):
            continue
        columns = series([each.name for each in variable.properties])
        which = " at the best level" * bool(data.cheaper)
        yield (
            f"No run{which} was made with the {listed('level', unrun, MOST_NAMED)} of {name}. There, the "
            f"model predicts from the catalogue's {columns}."
        )
        if k not in tested:
            yield f"Too few levels of {name} were run to measure the error for one that was not."
        else:
            rough = " So few give only a rough figure, and the intervals allow for that." * (tested[k] < FIRM)
            yield (
                "The error for such a level was measured by holding out all runs of a level, for "
                f"{counted(tested[k], 'level')} of {name}.{rough}"
            )
        if np.count_nonzero(found.rows) < FEWEST_RUN:
            yield f"Predictions are flagged for every level of {name} that was never run."
        elif len(unlike := np.flatnonzero(found.unlike)):
            parts = [f"{levels[j]} (mostly in {variable.properties[found.apart_in[j]].name})" for j in unlike]
            yield (
                f"Unlike every level of {name} that was run: {series(parts, MOST_NAMED)}. The reported error "
                "does not hold there, so predictions are flagged, and no optimum is put there without a run. "
                "If the property in brackets has no bearing on the results, list only the others under "
                "`properties`."
            )
