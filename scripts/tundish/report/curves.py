"""The report's exhibits on curves."""

from tundish.common.rounding import tied
from tundish.plots.curves import curve_families, held_out_curves, indices_along
from tundish.plots.style import COLOURS
from tundish.report.exhibits import Exhibits
from tundish.report.results import Results
from tundish.validation.scores import errors_by_run

MOST_INPUTS = len(COLOURS)  # in one figure


def add_held_out_curves(results: Results, exhibits: Exhibits) -> None:
    for curve in results.data.curves:
        points, name = results.table("validation_curves.csv"), curve.variable.name
        points = points[points["response"] == name]
        errors = errors_by_run(points)
        ranked = errors.index
        runs = {"Best": ranked[0], "Typical": ranked[len(ranked) // 2], "Worst": ranked[-1]}
        shown = {
            f"{word}: run {run}, RMSE {results.amount(name, errors[run], 2)}": points[points["run"] == run]
            for word, run in runs.items()
        }
        caption = (
            f"{results.label(name)}: the best, a typical and the worst prediction among the {len(ranked)} "
            "curves that were held out whole."
        )
        figure = held_out_curves(shown, curve.variable, curve.along)
        exhibits.figure(results.file_name("held_out", curve.variable), figure, caption)


def add_curve_drivers(results: Results, exhibits: Exhibits) -> None:
    for curve in results.data.curves:
        variable, along = curve.variable, curve.along
        if variable.name in results.unskilled:
            continue
        tables = map(results.table, ("sensitivity_along.csv", "work/curve_effects.csv", "sensitivity.csv"))
        indices, effects, overall = (table[table["response"] == variable.name] for table in tables)
        ranked = overall.sort_values("total", ascending=False, kind="stable", key=tied)["input"].head(
            MOST_INPUTS
        )
        inputs, name = [results.variables[name] for name in ranked], variable.display_name
        caption = (
            f"{name}: each input's share of the variance along the curve, and how much the curve varies "
            "there."
        )
        figure = indices_along(indices, variable, along, inputs)
        exhibits.figure(results.file_name("sobol_along", variable), figure, caption)
        caption = (
            f"{name} as one input moves over its range, with the other inputs at the middle of their ranges."
        )
        figure = curve_families(effects, variable, along, inputs)
        exhibits.figure(results.file_name("effects", variable), figure, caption)
