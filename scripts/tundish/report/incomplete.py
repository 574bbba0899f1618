"""What the report says of results that are only bounds, or are not there."""

from collections.abc import Iterator

import numpy as np

from tundish.common.spans import as_text
from tundish.common.wording import counted, series
from tundish.data.dataset import Scalar
from tundish.report.results import Results

MOST_BOUNDS = 3  # that a sentence names


def _known(scalar: Scalar) -> str:
    span = scalar.span
    texts = [as_text(a, b, "{:.12g}".format) for a, b in np.unique(np.transpose(span)[span.is_open], axis=0)]
    listed = " or ".join(texts[:MOST_BOUNDS]) + " and others" * (len(texts) > MOST_BOUNDS)
    return f"{listed} {scalar.variable.unit}".strip()


def bound_sentences(results: Results) -> Iterator[str]:
    typed = []
    for scalar in results.data.scalars:
        variable, count = scalar.variable, scalar.span.is_open.sum()
        share = f"{count} of {np.count_nonzero(~np.isnan(scalar.values))}"
        if count and variable.horizon:
            feature = results.study.features[variable.name]
            yield (
                f"In {count} of the {len(scalar.values)} runs, {results.label(feature.curve)} never reaches "
                f"{results.as_typed(feature.curve, feature.number)}, so {variable.display_name} is only "
                f"known to be {_known(scalar)}. The model treats those results as bounds. No prediction goes "
                "past that value, so a prediction near it may mean that the level is never reached."
            )
        elif count:
            typed.append(f"{variable.display_name} in {share} rows ({_known(scalar)})")
    if typed:
        yield (
            f"Only a bound is known for {series(typed, 6)}. The model treats these results as bounds: a "
            "prediction counts as wrong only if it is on the wrong side of the bound."
        )


def own_row_sentences(results: Results) -> Iterator[str]:
    data = results.data
    counts = {scalar.variable: np.count_nonzero(~np.isnan(scalar.values)) for scalar in data.scalars}
    if few := [f"{count} for {v.display_name}" for v, count in counts.items() if count < len(data.runs)]:
        yield (
            f"Each response is fitted to the rows that have a value for it. Of the {len(data.runs)} rows, "
            f"that is {series(few, 6)}."
        )


def _failure_sentences(results: Results) -> Iterator[str]:
    data = results.data
    if not len(data.failed):
        return
    if not results.study.searches:  # a search counts its own
        yield f"{counted(len(data.failed), 'run')} failed."
    for variable, column in zip(data.inputs, data.failed.T, strict=True):
        untried = enumerate(data.untried.get(variable.name, ()), len(variable.levels))
        if lost := [level for place, level in untried if place in column]:
            yield f"No run with {variable.display_name} = {series(lost, 6)} gave a result."


def gap_sentences(results: Results) -> Iterator[str]:
    yield from own_row_sentences(results)
    yield from _failure_sentences(results)
    if waiting := len(results.data.waiting) // results.study.readings:
        yield f"No result is in yet for {counted(waiting, 'further row')}."
