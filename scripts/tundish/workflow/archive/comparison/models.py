"""Models by what they predict, since other weights may do the same. Exports by the model that they print."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from tundish.common.files import read_runs_csv
from tundish.model.export.sources import matlab_source, python_source
from tundish.model.fields import FieldModel
from tundish.model.frames import input_matrix
from tundish.model.intervals import HALF_WIDTH
from tundish.model.storage import as_plain
from tundish.model.surrogate import Surrogate
from tundish.workflow.archive.comparison import texts
from tundish.workflow.archive.comparison.sides import Sides
from tundish.workflow.archive.comparison.yardsticks import NOTHING, OF_ERROR, varying_share
from tundish.workflow.archive.probes import probe_settings, probe_stations

EXPORTS = {
    f"export/{name}.{ending}": partial(source, name=name)
    for name in ("surrogate", "network")
    for ending, source in (("py", python_source), ("m", matlab_source))
}
FIELD_SETTINGS = 16  # each costs a whole mesh
OF_EXTENT = 1e-4  # by which a predicted shape may move
PRINTED = 1e-12  # an export's tables are the model's numbers, or a product of two


def _outline(model: Surrogate) -> object:
    outputs = [(each.variable, getattr(each, "along", None)) for each in model.outputs]
    return as_plain([model.inputs, outputs, [*model.links.values()], model.best_level])


def _settings(sides: Sides) -> np.ndarray:
    """Those that a reader looks at come first."""
    model, listed = sides.trusted_model, []
    for path in filter(
        lambda path: path.is_file(), map(sides.trusted.joinpath, ("optimum.csv", "dataset.csv"))
    ):
        if len(runs := read_runs_csv(path, [each.name for each in model.inputs if each.levels])):
            listed.append(input_matrix(runs, model.inputs))
    x = np.vstack([*listed, probe_settings(model)])
    return x[np.isfinite(x).all(axis=1)]


def band_differences(name: str, claimed: np.ndarray, trusted: np.ndarray) -> Iterator[str]:
    """Each has three rows: the predictions, and the two ends of their intervals."""
    zero = NOTHING * np.abs(trusted[0]).max(initial=0) * varying_share(trusted[0])
    room = OF_ERROR * (trusted[2] - trusted[1]) / (2 * HALF_WIDTH) + zero
    for row, k in np.argwhere(~(np.abs(claimed - trusted) <= room) & (claimed != trusted))[:1]:
        what = ("a prediction", "the low end of an interval", "the high end of an interval")[row]
        yield f"{what} of {name}, {claimed[row, k]:.6g}, came out as {trusted[row, k]:.6g}"


def column_differences(claimed: dict[str, np.ndarray], trusted: dict[str, np.ndarray]) -> Iterator[str]:
    """Of the columns of `tundish predict`."""
    for name in (column.removesuffix("_pred") for column in trusted if column.endswith("_pred")):
        bands = (
            np.array([own[f"{name}_{end}"] for end in ("pred", "low", "high")]) for own in (claimed, trusted)
        )
        yield from band_differences(name, *bands)
    if "extrapolating" in claimed and not np.array_equal(claimed["extrapolating"], trusted["extrapolating"]):
        yield "it flags other settings as extrapolating"


def _field_differences(ours: FieldModel, theirs: FieldModel, sides: Sides, x: np.ndarray) -> Iterator[str]:
    for setting in np.vstack([x[:1], x[:: max(len(x) // FIELD_SETTINGS, 1)]]):
        mesh, claimed = ours.columns(setting, sides.claimed_model.domain)
        true_mesh, trusted = theirs.columns(setting, sides.trusted_model.domain)
        parts, true_parts = mesh.as_arrays(), true_mesh.as_arrays()
        nodes, true_nodes = parts.pop("nodes"), true_parts.pop("nodes")
        if (
            nodes.shape != true_nodes.shape
            or not np.allclose(nodes, true_nodes, 0, OF_EXTENT * np.ptp(true_nodes, axis=0).max())
            or not all(
                np.array_equal(parts.get(key, ()), true_parts.get(key, ())) for key in parts | true_parts
            )
        ):
            yield f"{theirs.variable.name} lies on another mesh"
            return
        yield from column_differences(claimed, trusted)


def differences(sides: Sides) -> Iterator[str]:
    ours, theirs = sides.claimed_model, sides.trusted_model
    if _outline(ours) != _outline(theirs):
        yield "it has other inputs or responses"
        return
    x = _settings(sides)
    stations = probe_stations(theirs, len(x))
    yield from column_differences(ours.predicted_columns(x, stations), theirs.predicted_columns(x, stations))
    for claimed, trusted in zip(ours.fields, theirs.fields, strict=True):
        yield from _field_differences(claimed, trusted, sides, x)


def code_differences(claimed: str, printed: str) -> Iterator[str]:
    """Code is never run. It must be what its own model prints as, and that model is judged by itself."""
    ours, theirs = (texts.NUMBER.split(text) for text in (claimed, printed))
    if words := texts.word_difference(ours, theirs):
        yield f"it is not the code of its model: {words}"
    elif not np.allclose(np.array(ours[1::2], float), np.array(theirs[1::2], float), PRINTED, 0):
        yield "it does not hold the numbers of its model"


def export_differences(name: str, sides: Sides) -> Iterator[str]:
    return code_differences(sides.contents(name)[0].decode(), EXPORTS[name](sides.claimed_model))
