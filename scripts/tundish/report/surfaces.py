"""The report's regression equations, with their stationary points and contours."""

import math
from collections.abc import Collection, Iterator, Sequence
from functools import partial

import numpy as np
import pandas as pd

from tundish.common.wording import in_one_notation, number, percent, series
from tundish.doe.classical.analysis import Analysis, joined
from tundish.doe.classical.equation import curved_numbers
from tundish.doe.classical.experiment import FactorAxis
from tundish.doe.classical.fit import CONFIDENCE, LeastSquares
from tundish.doe.classical.levels import GRID
from tundish.doe.classical.pictures import MOST_SWING, map_grid, map_pairs, middle_of, uneven_inputs
from tundish.doe.classical.terms import CURVATURE, is_beyond_second_order
from tundish.model.frames import input_matrix
from tundish.optimise.aims import limits_of, overshoots, spans_in, with_expressions
from tundish.plots.surfaces import Map, contour_maps, maps_in, surfaces
from tundish.report.exhibits import Exhibits
from tundish.report.formats import labelled
from tundish.report.results import HEADINGS, Results

_NOTABLE_INTERACTION = 0.01  # a share of the variance
_MOST_TERMS = 40  # of an equation that is written out


def _stationary_sentence(results: Results, analysis: Analysis) -> str:
    name, fit, point = analysis.response.name, analysis.equation, analysis.stationary
    if analysis.lacks_centre:
        return (
            f"The curvature of {results.label(name)} cannot be estimated without a centre run, since the "
            "runs lie about equally far from the centre. So no stationary point, level means or contours are "
            "given. The equation holds only at that distance, and its squares show only how the factors' "
            "curvatures differ."
        )
    if not point:
        terms = filter(is_beyond_second_order, fit.terms)
        higher = [labelled(term.name(fit.axes), results.variables) for term in terms]
        return (
            f"The equation of {results.label(name)} has {series(higher, 3)}, so it is not of second order, "
            "and no stationary point is given."
            if higher and curved_numbers(fit)
            else ""
        )
    if uneven := [results.label(fit.axes[k].name) for k in uneven_inputs(fit)]:
        return (
            f"The stationary point of the equation of {results.label(name)} is not to be trusted: the levels "
            f"of {series(uneven)} are too uneven for a parabola to hold between them."
        )
    nature = "stationary point" if point.may_be_a_ridge and not point.inside else point.nature
    start = f"The second-order equation of {results.label(name)} has a {nature}"
    ridge = (
        " Its curvature is within the error in some direction, so it may be a ridge." * point.may_be_a_ridge
    )
    if not point.inside:
        return f"{start} outside the region of the runs, where it tells nothing.{ridge}"
    others = [results.label(a.name) for a in fit.axes if not a.numeric and len(a.levels) > 1]
    averaged = f", averaged over {series(others)}" if others else ""
    return (
        f"{start} of {results.amount(name, point.value, 4)} at {results.setting(point.x)}{averaged}.{ridge}"
    )


def stationary_sentences(results: Results, analysis: Analysis) -> Iterator[str]:
    """For the summary. An array's has its best levels instead."""
    if analysis.model.surface and (sentence := _stationary_sentence(results, analysis)):
        yield sentence


def _actual_digits(axes: Sequence[FactorAxis]) -> int:
    """Actual units need more digits the farther the factors are from zero, since the terms cancel."""
    offset = max(abs(np.divide(*axis.centre_and_step)) for axis in axes)
    return 5 + 2 * math.ceil(math.log10(max(offset, 1)))


def _written(analysis: Analysis, table: pd.DataFrame, column: str) -> str:
    numbers = [analysis.experiment.axes[k] for k in analysis.experiment.factors]
    digits = _actual_digits(numbers) if column == "actual" else 5
    text = f"{analysis.response.name} = {table[column].iloc[0]:.{digits}g}"
    terms = table["actual_term" if column == "actual" else "term"]
    variables = {axis.name: axis.variable for axis in analysis.experiment.axes}
    for name, value in zip(terms[1:], table[column][1:], strict=True):
        term = labelled(name, variables, in_equation=True)
        text += f" {'−' if value < 0 else '+'} {abs(value):.{digits}g} {term}" * bool(value)
    return text


def _stationary_table(analysis: Analysis) -> pd.DataFrame | None:
    if not (point := analysis.stationary):
        return None
    axes = [(analysis.experiment.axes[k], point.x[k]) for k in np.flatnonzero(~np.isnan(point.x))]
    return pd.DataFrame(
        {
            "factor": [axis.name for axis, _ in axes],
            "value": [value for _, value in axes],
            "coded": [float(axis.coded(value)) for axis, value in axes],
            "predicted": point.value if point.inside else np.nan,
            "nature": point.nature + " or ridge" * point.may_be_a_ridge,
            "inside": point.inside,
            "eigenvalue": point.eigenvalues,
            "eigenvalue_margin": point.margins,
        }
    )


def _stationary_rows(results: Results, analysis: Analysis) -> pd.DataFrame | None:
    """For readers: each eigenvalue has a row of its own."""
    if not (point := analysis.stationary) or (table := _stationary_table(analysis)) is None:
        return None
    rows = [(row.factor, results.rounded(row.factor, row.value, 5), row.coded) for row in table.itertuples()]
    facts = {"Kind": table["nature"][0], "Among the runs": "yes" if point.inside else "no"}
    if uneven_inputs(analysis.equation):
        facts["Kind"] = "not to be trusted: the levels are too uneven"
    elif point.inside:
        facts["Predicted response"] = results.rounded(analysis.response.name, point.value, 4)
    for k, (value, margin) in enumerate(zip(point.eigenvalues, point.margins, strict=True)):
        sizes = in_one_notation([*filter(None, [number(value, 4), number(margin, 2)])])
        facts[f"Eigenvalue {k + 1}"] = " ± ".join(sizes)
    rows += [(what, text, np.nan) for what, text in facts.items()]
    return pd.DataFrame(rows, columns=["factor", "value", "coded"])


def _uneven_sentences(results: Results, analysis: Analysis) -> Iterator[str]:
    if axes := [analysis.equation.axes[k] for k in uneven_inputs(analysis.equation)]:
        levels = (series(in_one_notation([*map(axis.text, axis.levels)]), 7) for axis in axes)
        names = [f"{results.label(axis.name)} ({own})" for axis, own in zip(axes, levels, strict=True)]
        yield (
            f"No surface of the equation is drawn along {series(names)}. A parabola through such uneven "
            f"levels can overshoot: between them, its standard error is over {MOST_SWING} times as large as "
            "at them. Use the equation only at those levels. Between them, go by the recommended model's "
            "contours and effects, under “What matters”."
        )


def _overshoots(results: Results, axes: Sequence[FactorAxis], x: np.ndarray) -> dict[str, np.ndarray | None]:
    """By each name that has a limit, from the equations. None if it rests on a response that has none."""
    if not results.study.optimise:
        return {}
    values = dict.fromkeys(results.data.response_names, np.full(len(x), np.nan))
    values |= {analysis.response.name: analysis.equation(x) for analysis in results.analyses}
    for axis, column in zip(axes, x.T, strict=True):
        middle = axis.actual(0) if axis.numeric else axis.levels[0]
        values[axis.name] = axis.variable.values(np.nan_to_num(column, nan=middle))
    quantities = with_expressions(values, results.wanted.expressions, spans_in(values, results.data.horizons))
    names = np.array([name for name, *_ in limits_of(results.wanted)])
    found = overshoots(quantities, results.wanted)
    return {
        name: None if np.isnan(quantities.numbers(name)).all() else found[:, names == name].max(axis=1)
        for name in names.tolist()
    }


def _has_centre_term(fit: LeastSquares) -> bool:
    return any(term.kind(fit.axes) == "curvature" for term in fit.terms)


def _others(results: Results, fit: LeastSquares, held: np.ndarray, drawn: Collection[int]) -> str:
    """Where the inputs that a map does not draw are."""
    others = [k for k, axis in enumerate(fit.axes) if k not in drawn and len(axis.levels) > 1]
    setting = results.setting(np.where(np.isin(range(len(held)), others), held, np.nan))
    averaged = [results.label(fit.axes[k].name) for k in others if np.isnan(held[k])]
    parts = [f"held at {setting}"] * bool(setting) + (
        [f"averaged over {series(averaged)}"] if averaged else []
    )
    return "; ".join(parts)


def _add_maps(
    exhibits: Exhibits, names: tuple[str, str], maps: Sequence[Map], caption: str, of_contours: str = ""
) -> None:
    exhibits.figure(names[0], contour_maps(maps), caption + of_contours)
    exhibits.figure(names[1], surfaces(maps), f"In three dimensions: {caption}")


def _add_contours(results: Results, exhibits: Exhibits, analysis: Analysis) -> None:
    fit, point, inputs = analysis.equation, analysis.stationary, results.data.inputs
    if not (pairs := map_pairs(analysis)):
        return
    optima = input_matrix(results.optimum, inputs) if results.study.optimise else np.empty((0, len(inputs)))
    is_even = not uneven_inputs(fit)
    flat = point.x[None] if point and point.inside and is_even else optima[:0]
    held, where = np.full(len(fit.axes), np.nan), "their middle"
    if is_even and (len(optima) == 1 or len(flat)):
        held, where = (optima[0], "the optimum") if len(optima) == 1 else (flat[0], "the stationary point")
    middle = [*map(middle_of, fit.axes)]
    held, response = np.where(np.isnan(held), middle, held), analysis.response
    maps, limits = [], {}
    for pair in pairs:
        across, up, x = map_grid(fit, pair, held)
        if _has_centre_term(fit):  # it is 1 at a single point, which would be drawn as a spike
            x[:, pair] = np.nextafter(x[:, pair], np.inf)
        points = {"Runs": fit.x, "Optimum": optima, f"Stationary point ({point and point.nature})": flat}
        factors = fit.axes[pair[0]].variable, fit.axes[pair[1]].variable
        marked = {label: np.unique(at[:, pair], axis=0) for label, at in points.items()}
        values, scales = fit(x).reshape(GRID, GRID), [fit.axes[k].scale for k in pair]
        limits = _overshoots(results, fit.axes, x)
        known = [each for each in limits.values() if each is not None]
        overshoot = np.max(known, axis=0).reshape(GRID, GRID) if known else None
        others = _others(results, fit, held, pair)
        title = others[:1].upper() + others[1:]
        maps.append(Map(response, factors, across, up, values, title, scales, False, overshoot, marked))
    caption = f"{response.display_name} by its regression equation."
    if others := _others(results, fit, held, pairs[0] if len(pairs) == 1 else ()):
        caption += f" The other inputs are at {where}: {others.removeprefix('held at ')}."
    caption += " It is drawn without the term for the centre point." * _has_centre_term(fit)
    marks = " The optimum is that of the recommended model." * bool(len(optima))
    if undrawn := [results.label(name) for name, each in limits.items() if each is None]:
        marks += f" Limits on {series(undrawn)} are not drawn, for want of an equation."
    names = results.file_name("surface", response), results.file_name("surface_3d", response)
    _add_maps(exhibits, names, maps, caption, marks)


def add_model_surfaces(results: Results, exhibits: Exhibits) -> None:
    """Those of the recommended model, whether or not the runs are a design."""
    if not len(grids := results.table("work/contours.csv", ["x_input", "y_input"])):
        return
    shares = "; ".join(
        f"for {results.label(p.response)}, {results.label(p.x_input)} and {results.label(p.y_input)} "
        + (
            f"(their interaction causes {percent(round(p.interaction, 3))} of its variance)"
            if p.interaction >= _NOTABLE_INTERACTION
            else "(they hardly interact)"
        )
        for p in grids.drop_duplicates("response").itertuples()
    )
    caption = f"Each response by the recommended model, over two inputs: {shares}."
    has_others = len(results.data.inputs) > 2
    caption += " The other inputs are not held: the model is averaged over their ranges." * has_others
    maps = maps_in(grids, results.variables, results.decades, "Averaged over the other inputs" * has_others)
    _add_maps(exhibits, ("contours", "contours_3d"), maps, caption)


def _varied(analysis: Analysis) -> list[FactorAxis]:
    experiment = analysis.experiment
    return [experiment.axes[k] for k in (*experiment.factors, *experiment.blocks)]


def _symbol(axis: FactorAxis) -> str:
    """An equation is written in the inputs' names, which their labels explain."""
    label = axis.variable.display_name
    return axis.name if label == axis.name else f"{axis.name} ({label})"


def _ends(axis: FactorAxis) -> Iterator[str]:
    return (f"{end:.{_actual_digits([axis]) + 1}g}" for end in axis.coded_by)


def _codings(analysis: Analysis) -> Iterator[str]:
    axes, fit = _varied(analysis), analysis.equation
    ends = [f"{_symbol(a)} {' and '.join(_ends(a))}" for a in axes if a.numeric]
    levels = " A term [level] is 1 at that level, −1 at the first, and 0 at the others."
    yield f"In coded units, −1 and 1 are: {'; '.join(ends)}." + levels * (len(ends) < len(axes))
    if _has_centre_term(fit):
        yield (
            f"The term {CURVATURE} is 1 at the centre point and 0 at all other runs, in either units. It "
            "stands for the squares of all factors together, so the equation does not hold between the runs."
        )


def add_equations(results: Results, exhibits: Exhibits, designs: Sequence[Analysis]) -> None:
    if not (analyses := [each for each in designs if any(axis.numeric for axis in _varied(each))]):
        return
    axes = [axis for analysis in analyses for axis in _varied(analysis)]
    exhibits.paragraphs(results.said_of(analyses, _codings))
    for analysis in analyses:
        if len(table := analysis.regression) <= _MOST_TERMS:
            exhibits.text(f"In coded units: {_written(analysis, table, 'coefficient')}")
            exhibits.text(f"In actual units: {_written(analysis, table, 'actual')}")
        if not analysis.model.surface and (sentence := _stationary_sentence(results, analysis)):
            exhibits.text(sentence)
    names = {
        "term": "Term",
        "coefficient": "Coefficient, coded units",
        "se": "Standard error",
        "t": "t",
        "p": "P",
    }
    names |= {"actual": "Coefficient, actual units"}
    table = joined(analyses, lambda analysis: analysis.regression)[["response", *names]]
    caption = "The regression equation. The standard error, t and P are those of the coded coefficient."
    caption += " In actual units, a factor on a log scale enters as its natural logarithm." * any(
        axis.log for axis in axes
    )
    digits = {"coefficient": 5, "actual": min(max(_actual_digits(axes), 7), 15)}
    exhibits.table("regression", table, caption, HEADINGS | names, digits=digits, p_values=["p"])
    names = {"s": "S", "r2": "R²", "adjusted_r2": "Adjusted R²", "predicted_r2": "Predicted R²"}
    table = joined(analyses, lambda analysis: pd.DataFrame([analysis.equation.summary()]))
    caption = (
        "How well the equation fits. S is the standard deviation of the residuals, in the response's unit. "
        "Predicted R² leaves out one row at a time, so it is optimistic where runs are repeated."
    )
    exhibits.table("regression_fit", table, caption, HEADINGS | names)
    if len(table := joined(analyses, _stationary_table)):
        names = {"factor": "Quantity", "value": "Value", "coded": "Coded value"}
        caption = (
            "The stationary point, at which the equation is flat. Outside the region of the runs it has no "
            "prediction. The eigenvalues are the curvatures along the surface's own axes, and belong to no "
            "one factor: all negative at a maximum, all positive at a minimum, and mixed at a saddle. "
            f"Each has its {CONFIDENCE:.0%} confidence interval, if the runs leave an error to judge by."
        )
        read = joined(analyses, partial(_stationary_rows, results))
        exhibits.table("stationary_point", table, caption, HEADINGS | names, for_readers=read)
    exhibits.paragraphs(results.said_of(analyses, partial(_uneven_sentences, results)))
    for analysis in analyses:
        if not analysis.lacks_centre:
            _add_contours(results, exhibits, analysis)
