"""In plain words: what was found to belong together in the table, and what its region allows."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from tundish.common import tuned
from tundish.common.grouping import equal_rows, label_count
from tundish.common.wording import counted, listed, series
from tundish.fitting.grid import is_interpolant
from tundish.fitting.surface import is_surface, spare_settings
from tundish.model.kinds import kind_of
from tundish.model.response import ResponseModel
from tundish.report.results import Results
from tundish.report.wrongness import stated
from tundish.validation.folds import LATER
from tundish.validation.skill import headline_scores, on_own_scale

FEW_SPARE = 2
WIDER, NOTICEABLE = 1.5, 0.99  # a level's widening, and a factor on the error, that are worth a word


def _groups(results: Results) -> str:
    layout, names = results.units.layout, [*map(results.label, results.data.input_names)]
    assert layout.groups is not None
    count = label_count(layout.groups)
    if group := results.study.group:
        stated = len(set(results.planned.marks[group]))
        return f"The rows fall into {stated} groups by {results.label(group)}" + (
            f". Groups that share a setting are joined, which leaves {count} to be held out whole."
            if count < stated
            else ", which are held out whole."
        )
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
        near = " or nearly so" if settings < label_count(equal_rows(results.planned.x)) else ""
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
            f"{counted(int((later == later.max()).sum()), 'row')} were predicted from earlier rows alone. If "
            "the process drifts for a reason that is not logged, the error further ahead may be larger than "
            "any table can show."
        )


def caveat_sentences(results: Results) -> Iterator[str]:
    """How the error to expect follows from the held-out one, and how firm it is."""
    yield from _scaling(results)
    surfaces = [response.terms for response in results.model.responses if is_surface(response.terms)]
    if surfaces and spare_settings(surfaces[0], results.data.x) <= FEW_SPARE:
        yield (
            "The design has hardly a run to spare beyond those that the model needs, so the error is only a "
            "rough estimate. Replicates would make it more certain."
        )


def _numbers_of(results: Results, name: str) -> list[ResponseModel]:
    model = next(each for each in results.model.outputs if each.variable.name == name)
    return kind_of(model).number_models(model)


def _stepped(results: Results, names: list[str], levels: int = tuned.MOST_LEVELS) -> str:
    """The inputs that have gaps for these responses, and at most so many levels."""
    models = (model for model in results.model.outputs if model.variable.name in names)
    columns = {gap.column for model in models for gap in kind_of(model).gaps(model)}
    few = [k for k in sorted(columns) if label_count(results.planned.x[:, k]) <= levels]
    return series([results.label(results.data.input_names[k]) for k in few]) if few else ""


def _scaling(results: Results) -> Iterator[str]:
    """Wherever the error to expect is not the one that the folds measured: why, and both figures."""
    scores = on_own_scale(headline_scores(results.table("validation.csv")))
    between, measured = scores["between_levels"].fillna(0), scores["held_out_rmse"]
    size = {name: stated(results, name).size for name in scores.index}

    def both(chosen: pd.Series, errors: pd.Series = scores["rmse"]) -> str:
        parts = [
            f"{size[name](errors[name])} for {results.label(name)} "
            f"({size[name](measured[name])} as measured on held-out runs)"
            for name in scores.index[chosen]
        ]
        return series(parts)

    def leads(has: Callable[[ResponseModel], bool]) -> pd.Series:
        found = scores.index.map(lambda name: any(map(has, _numbers_of(results, name)[:1])))
        return (between > 0) & found.to_numpy(bool)

    interpolated = leads(lambda model: is_interpolant(model.terms))
    averaged = leads(lambda model: model.interval.design_error > 0)
    added = ~interpolated & ~averaged
    inside = np.sqrt((scores["rmse"] ** 2 - between**2).clip(lower=0))
    scaled = added & (inside < NOTICEABLE * measured)
    scaled &= measured > 1e-6 * between  # or rounding decides
    widened = added & (between**2 > (1 - NOTICEABLE**2) * scores["rmse"] ** 2)
    if interpolated.any():
        yield (
            "The runs fill a grid, and the model passes through them all. Its error lies between the levels, "
            "where no run can be held out, so it is estimated from how the response bends along each input: "
            f"{both(interpolated)}."
        )
    if averaged.any():
        yield (
            "The design's runs lie at the edges of the region and use only a few levels, so held-out runs "
            "are only a rough guide to the settings between them. The error to expect is therefore the mean "
            "of two estimates. One is the error on held-out runs, scaled down as far as a run at the edge is "
            "harder to predict than a setting inside. The other is how far the model lies from other smooth "
            f"surfaces that also fit the runs. That gives {both(averaged)}. The final model's intervals "
            "allow for the second estimate, but those tested on held-out runs did not."
        )
    if scaled.any():
        stepped = results.units.layout.series
        cause = "The design's runs lie at the edges of the region"
        cause = "Holding a level out doubles the gap between its neighbours" if stepped else cause
        yield (
            f"{cause}, so a held-out run is harder to predict than a setting between the runs. "
            f"The error is scaled down for that: {both(scaled, inside.where(widened, scores['rmse']))}."
        )
    if names := list(scores.index[widened]):
        estimates = [f"{size[name](between[name])} for {results.label(name)}" for name in names]
        yield (
            f"Held-out runs cannot show the error between the few levels of {_stepped(results, names)}. From "
            f"how the response bends, it is estimated at {series(estimates)}. With that, the error to "
            f"expect is {both(widened)}."
        )
    if pairs := _stepped(results, list(scores.index), 2):
        yield (
            f"Only two levels of {pairs} were run. They cannot show curvature, so the error between them is "
            "a guess."
        )


def untested_sentences(results: Results) -> Iterator[str]:
    kept = {scheme: int((units < 0).sum()) for scheme, units in results.units.schemes.items()}
    always = results.study.always_train
    if kept["row"]:
        rows = f"{kept['row']} rows were" if kept["row"] > 1 else "One row was"
        why = "" if always else ", since an effect would be lost without them"
        yield f"{rows} used for fitting in every fold and never held out{why}."
    if searched := len(results.data.runs) - len(results.planned.runs):
        yield (
            f"The search's {counted(searched, 'run')} {'were' if searched > 1 else 'was'} used for fitting "
            "and never held out. Such runs cluster near the optimum, where they would make the error look "
            "too small. The stated error is for the whole region."
        )
    if kept.get("group") and not always:
        yield (
            "Curves at the ends of the range of conditions, or that alone show an effect, were never held "
            "out whole."
        )


def level_sentences(results: Results) -> Iterator[str]:
    """Levels for which the reported error does not hold."""
    model, data = results.model, results.data
    encoding = model.domain.encoding
    by_level = [0 * encoding.level, *(each.interval.by_level for each in model.responses)]
    # A response with gaps may lack some levels of a catalogue, and then has other features.
    widening = np.exp(np.max([own for own in by_level if len(own) == len(encoding.level)], axis=0))
    for feature in np.flatnonzero(encoding.level >= 0):
        k, level = int(encoding.column[feature]), int(encoding.level[feature])
        count, variable = int((data.x[:, k] == level).sum()), data.inputs[k]
        name, rows = f"{variable.levels[level]} of {results.label(variable.name)}", counted(count, "row")
        if model.domain.rarity[feature]:
            yield (
                f"The level {name} is rare: with only {rows}, the table cannot show how it behaves. "
                "The reported error does not hold for it. Its predictions are flagged, with wide intervals."
            )
        elif widening[feature] > WIDER:
            yield (
                f"The level {name}, with {rows}, is predicted less well than the others, so its intervals "
                f"are up to {widening[feature]:.1f} times as wide."
            )


def region_sentences(results: Results) -> Iterator[str]:
    model, data = results.model, results.data
    for tie in model.domain.ties:
        names = series([results.label(data.input_names[k]) for k in tie.inputs(model.domain.encoding)])
        together = "move together, so their effects cannot be told apart"
        how = f"add up to {tie.total:.10g}" if tie.total else together
        yield (
            f"{names} {how}. Proposed settings keep to that, and predictions for other settings are flagged."
        )
    if counts := [results.label(variable.name) for variable in data.inputs if variable.count]:
        yield (
            f"Only whole numbers are proposed for {series(counts)}. To change that, set `whole` in the "
            "config."
        )
    strays = (data.x < model.domain.low) | (data.x > model.domain.high)
    for k in np.flatnonzero(strays.any(axis=0)):
        runs = listed("run", [data.runs[row] for row in np.flatnonzero(strays[:, k])], most=5)
        yield (
            f"In {runs}, {results.label(data.input_names[k])} lies far from its values in all other rows. "
            "The region is not extended that far."
        )
    for response in model.responses:
        name, label = response.variable.name, response.variable.display_name
        if len(response.bounds) and response.bounds[0] == 0 and name not in results.study.bounds:
            yield (
                f"{label} appears to stop at zero, so it is never predicted below zero. To change that, set "
                "`physically_possible` in the config."
            )
        if is_surface(response.terms):
            yield f"The runs are a small designed experiment, so {label} is modelled by a response surface."
