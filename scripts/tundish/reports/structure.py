"""In plain words: what was found to belong together in the table, and what its region allows."""

from collections.abc import Iterator

import numpy as np

from tundish.grouping import equal_rows, label_count
from tundish.ingest.wording import series
from tundish.models.surface import is_surface
from tundish.reports.results import Results
from tundish.validation.folds import LATER

WIDER = 1.5


def _groups(results: Results) -> str:
    layout, names = results.units.layout, results.data.input_names
    assert layout.groups is not None
    count = label_count(layout.groups)
    if "group" in results.study:
        return f"The rows fall into {count} groups by {results.study['group']}, which are held out whole."
    along = [
        name for k, name in enumerate(names) if k not in layout.condition and np.ptp(results.data.x[:, k])
    ]
    return (
        f"The rows form {count} curves along {series(along)}, each at its own "
        f"{series([names[k] for k in layout.condition])}. A new curve is harder to predict than a gap in a "
        "known one, so whole curves are held out."
    )


def found_sentences(results: Results) -> Iterator[str]:
    """Why the rows were held out as they were."""
    layout, settings = results.units.layout, label_count(results.units.layout.settings)
    if settings < layout.size:
        near = " or nearly so" if settings < label_count(equal_rows(results.data.x)) else ""
        yield (
            f"The {layout.size:,} rows hold {settings:,} different settings. Replicates, whose inputs are "
            f"equal{near}, are held out together."
        )
    if layout.groups is not None:
        yield _groups(results)
    if LATER in results.units.schemes:
        later = results.units.schemes[LATER]
        yield (
            "The rows look like a log in time order: each resembles the one before it. So stretches of about "
            f"{(later == later.max()).sum():,} rows were predicted from earlier rows alone. What drifts "
            "without being "
            "logged can go on drifting, and further ahead the error may be larger than any table can show."
        )
    held_out = results.held_out
    for scheme, rows in held_out[held_out["weight"] < 0.95].groupby("scheme"):
        scaled = held_out[(held_out["scheme"] == scheme) & held_out["response"].isin(rows["response"])]
        plain = ((scaled["actual"] - scaled["predicted"]) ** 2).groupby(
            scaled["response"], sort=False
        ).mean() ** 0.5
        cause = "Leaving a level out doubles the gap" if layout.series else "A design's runs lie on its rim"
        yield (
            f"{cause}, so held-out runs are missed by more than settings inside would be. The error to "
            "expect "
            "allows for that; unscaled, it is "
            f"{series([results.amount(*pair) + f' for {pair[0]}' for pair in plain.items()])}."
        )


def untested_sentences(results: Results) -> Iterator[str]:
    schemes = results.units.schemes
    if kept := int((schemes["row"] < 0).sum()):
        why = "" if "always_train" in results.study else ": no other row shows what they show"
        yield (
            f"{kept} {'rows were' if kept > 1 else 'row was'} trained on in every fold and never tested{why}."
        )
    if (
        "group" in schemes
        and "always_train" not in results.study
        and (kept := int((schemes["group"] < 0).sum()))
    ):
        yield (
            f"{kept} rows belong to curves that span or anchor the conditions, and were never held out as "
            "curves."
        )


def level_sentences(results: Results) -> Iterator[str]:
    """Levels for which the reported error does not hold."""
    domain, data = results.model.domain, results.data
    for feature in np.flatnonzero(domain.encoding.level >= 0):
        k, level = int(domain.encoding.column[feature]), int(domain.encoding.level[feature])
        rows, variable = int((data.x[:, k] == level).sum()), data.inputs[k]
        name = f"{variable.name} {variable.levels[level]}"
        if domain.rarity[feature]:
            yield (
                f"The level {name} is rare: with only {rows} row{'s' * (rows > 1)}, the table cannot show "
                "how it "
                "behaves. The reported error does not hold for it. Its predictions are flagged, with wide "
                "intervals."
            )
        elif (
            factor := max(np.exp(response.interval.by_level[feature]) for response in results.model.responses)
        ) > WIDER:
            yield (
                f"The {rows} rows of {name} are missed by more than the others, so its intervals are up to "
                f"{factor:.1f} times as wide."
            )


def region_sentences(results: Results) -> Iterator[str]:
    model, data = results.model, results.data
    for tie in model.domain.ties:
        names = series([data.input_names[k] for k in tie.inputs(model.domain.encoding)])
        how = (
            f"add up to {tie.total:g}"
            if tie.total
            else "move together, so their effects cannot be told apart"
        )
        yield f"{names} {how}. Proposed settings keep to that, and others are flagged."
    if counts := [variable.name for variable in data.inputs if variable.count]:
        yield f"Only whole numbers are proposed for {series(counts)}. The config's `whole` can say otherwise."
    strays = (data.x < model.domain.low) | (data.x > model.domain.high)
    for k in np.flatnonzero(strays.any(axis=0)):
        runs = series([data.runs[row] for row in np.flatnonzero(strays[:, k])], most=5)
        yield (
            f"{data.input_names[k]} lies far from all other rows in run {runs}. The region does not reach "
            "out to it."
        )
    for response in model.responses:
        if len(response.bounds) and response.variable.name not in results.study["bounds"]:
            yield (
                f"{response.variable.name} rests at zero, so it is not predicted below it. `bounds` can say "
                "otherwise."
            )
        if is_surface(response.terms):
            yield (
                f"The runs are a small designed experiment, and {response.variable.name} gets a response "
                "surface."
            )
