"""What the report shows of a study's fields."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from tundish.common.seeds import stream
from tundish.config.keys import Study
from tundish.data.dataset import Dataset
from tundish.data.fields import Field
from tundish.explain.over_fields import effects_by_site
from tundish.explain.space import space_of
from tundish.fitting.building import fitting_for
from tundish.meshes.view import View, view_of
from tundish.model.kinds import KINDS
from tundish.model.surrogate import Surrogate
from tundish.report.field_views import FieldViews
from tundish.validation.curves import point_predictions
from tundish.validation.folds import LATER, Units, validation_folds
from tundish.validation.held_out import HeldOut
from tundish.validation.nested import fold_fitting
from tundish.validation.scores import errors_by_run

DRAWN_NODES = 12_000


def _held_out(
    study: Study, data: Dataset, units: Units, field: Field, row: int, view: View
) -> dict[str, np.ndarray]:
    """One run's whole field, beside what its fold of the validation predicts."""
    folds = validation_folds(units.schemes[units.headline], units.headline, study)
    fitting = fold_fitting(data, units.layout, folds == folds[row], study, units.headline == LATER)
    model = KINDS[field.kind].fit(*fitting_for(fitting, field.variable.name))
    return {
        "nodes": field.mesh_of(row).nodes[view.nodes],
        "predicted_nodes": model.mesh_at(data.x[row]).nodes[view.nodes],
        "actual": field.by_run[row][view.sites],
        "predicted": model(data.x[[row]], view.sites)[0],
    }


def _hot_spots(field: Field) -> dict[str, np.ndarray]:
    """Each run's highest value; or its lowest, if only that is asked about or hardly any is above zero."""
    kinds = {feature.kind.partition("_")[0].removeprefix("arg") for feature in field.features.values()}
    sign = (
        -1 if ("min" in kinds and "max" not in kinds) or -field.values.min() > 100 * field.values.max() else 1
    )
    sites = [(sign * own).argmax() for own in field.by_run]
    peaks = [own[site] for own, site in zip(field.by_run, sites, strict=True)]
    return {"spots": field.mesh.sites[sites], "peaks": np.array(peaks), "sign": np.array(sign)}


def explained_fields(
    study: Study, data: Dataset, units: Units, held_out: Mapping[str, HeldOut], model: Surrogate
) -> dict[str, Any]:
    points, views = point_predictions(data, held_out[units.headline], data.fields), FieldViews()
    space, random = space_of(model, study), stream(study.seed, study.name, "explain fields")
    for field, fitted in zip(data.fields, model.fields, strict=True):
        view = view_of(field.mesh, DRAWN_NODES)
        own = views[field.variable.name] = _hot_spots(field) | {
            "nodes": field.mesh.nodes[view.nodes],
            "triangles": view.triangles,
            "mean": np.mean([values[view.sites] for values in field.by_run], axis=0),
            "effects": effects_by_site(fitted, view.sites, space, random),
        }
        errors = errors_by_run(points[points["response"] == field.variable.name])
        shown = errors.iloc[[len(errors) // 2, -1]]
        each = [_held_out(study, data, units, field, data.runs.index(run), view) for run in shown.index]
        own |= {f"held_{key}": np.array([run[key] for run in each]) for key in each[0]}
        own |= {"held_runs": np.array(shown.index, str), "held_errors": shown.to_numpy()}
    return {"points": points.rename(columns={"at": "point"}).astype({"point": int}), "views": views}
