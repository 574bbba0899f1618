"""The report's exhibits on fields."""

from collections.abc import Mapping

import numpy as np

from tundish.common.rounding import tied
from tundish.data.fields import Field
from tundish.plots.fields import effect_maps, held_out_fields, hot_spots
from tundish.report.exhibits import Exhibits
from tundish.report.field_views import FieldViews
from tundish.report.results import Results

MOST_INPUTS = 6  # in one figure


def _views(results: Results) -> FieldViews:
    return results.loaded("work/field_views.npz", FieldViews.load)


def _view(results: Results, field: Field) -> Mapping[str, np.ndarray]:
    return results.once(_views)[field.variable.name]


def add_held_out_fields(results: Results, exhibits: Exhibits) -> None:
    for field in results.data.fields:
        view, name = _view(results, field), field.variable.name
        shown = zip(("Typical", "Worst"), view["held_runs"], view["held_errors"], strict=True)
        titles = [f"{word}: run {run}, RMSE {results.amount(name, error, 2)}" for word, run, error in shown]
        caption = (
            f"{results.label(name)}: a typical and the worst prediction among the runs that were held out "
            "whole."
        )
        caption += " The shape is predicted too." * bool(field.moves)
        caption += " Each run is drawn on the common mesh." * bool(field.samples)
        figure = held_out_fields(view, titles, field.variable)
        exhibits.figure(results.file_name("held_out", field.variable), figure, caption)


def add_field_drivers(results: Results, exhibits: Exhibits) -> None:
    for field in results.data.fields:
        view, variable = _view(results, field), field.variable
        if variable.name not in results.unskilled:
            ranked = np.argsort(-tied((view["effects"] ** 2).mean(axis=1)), kind="stable")[:MOST_INPUTS]
            effects = {results.data.inputs[k]: view["effects"][k] for k in ranked}
            caption = f"How much each input makes {variable.display_name} vary, at each place in the part."
            caption += " An interaction counts for each of its inputs."
            caption += " As the shape changes, each place moves with the part." * bool(field.moves)
            exhibits.figure(
                results.file_name("sobol_over", variable), effect_maps(view, effects, variable), caption
            )
        caption = (
            f"Where {variable.display_name} is {'highest' if view['sign'] > 0 else 'lowest'} in each of the "
            f"{len(view['peaks'])} runs, and its value there. A larger dot stands for more runs. "
            "The grey shading is the mean of all runs."
        )
        caption += " All are drawn on one run's shape." * bool(field.moves)
        caption += " Dots inside or behind the part show through." * (view["nodes"].shape[1] == 3)
        exhibits.figure(results.file_name("hot_spots", variable), hot_spots(view, variable), caption)
