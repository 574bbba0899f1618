"""model.json. docs/results.md describes the format; every release opens the formats of those before it."""

import hashlib
import json
from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import fields, is_dataclass
from functools import partial
from pathlib import Path
from typing import Any, get_args, get_origin, get_type_hints
from zipfile import BadZipFile

import numpy as np

from tundish import __version__
from tundish.common.arrays import array_file, digest
from tundish.common.files import PathLike, write_json
from tundish.errors import TundishError
from tundish.meshes.mesh import Mesh
from tundish.model.fields import FieldModel
from tundish.model.surrogate import Surrogate
from tundish.model.terms import SHAPES, Shape

FORMAT = 3
LISTED = 100  # numbers: a field's longer arrays lie beside the file


def arrays_beside(path: PathLike) -> Path:
    """Where a model that has fields keeps their arrays."""
    return Path(path).with_suffix(".arrays.npz")


def as_plain(value: Any, keep: Callable[[np.ndarray], str] = digest, aside: bool = False) -> Any:
    """Any part of a model as dicts, lists and numbers. A field's arrays go to `keep`, which names them."""
    if isinstance(value, Surrogate):
        return {name: as_plain(part, keep) for name, part in value.as_stored().items()}
    if isinstance(value, Mesh):
        return {name: keep(part) for name, part in value.as_arrays().items()}
    if aside and isinstance(value, np.ndarray) and value.size > LISTED:
        return {"array": keep(value)}
    aside |= isinstance(value, FieldModel)
    if is_dataclass(value):
        kind = {"type": value.kind} if isinstance(value, Shape) else {}
        names = [field.name for field in fields(value) if not field.metadata.get("derived")]
        return kind | {name: as_plain(getattr(value, name), keep, aside) for name in names}
    if isinstance(value, list | tuple):
        return [as_plain(item, keep, aside) for item in value]
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value


def _built(array: Callable[[str], np.ndarray], kind: Any, plain: Any) -> Any:
    if kind is Surrogate:
        return Surrogate.from_stored(plain, partial(_built, array))
    if kind is Mesh:
        return Mesh.from_arrays({part: array(name) for part, name in plain.items()})
    if kind is np.ndarray and isinstance(plain, dict):
        return array(plain["array"])
    if kind == Shape:
        if plain["type"] not in SHAPES:
            raise TundishError(f"it has a term of the unknown kind {plain['type']!r}")
        kind = SHAPES[plain["type"]]
    if isinstance(kind, type) and is_dataclass(kind):
        hints = get_type_hints(kind)
        names = [field.name for field in fields(kind) if field.name in plain]  # the others have defaults
        return kind(**{name: _built(array, hints[name], plain[name]) for name in names})
    if (container := get_origin(kind)) is not None:
        return container(_built(array, get_args(kind)[0], item) for item in plain)
    return np.array(plain, dtype=float) if kind is np.ndarray else kind(plain)


def _from_format_1(model: dict[str, Any]) -> None:
    """Every part that format 2 added, set so that it changes nothing."""
    domain, features = model["domain"], len(model["domain"]["encoding"]["column"])
    domain.update(slack=0.0, ties=[], rarity=[0.0] * features)
    model["curves"] = []
    for variable in (*model["inputs"], *(response["variable"] for response in model["responses"])):
        variable.update(count=False, block=False)
    for response in model["responses"]:
        response["interval"]["by_level"] = [0.0] * features
        for band in ("row", "group"):
            response["interval"][band].update(disagreement=0.0, rim=0.0, softening=1.0)
        for term in response["terms"]:
            term["voice"] = 0.0


def _from_format_2(model: dict[str, Any]) -> None:
    """The constants and the words of the release that wrote it. Other new fields do nothing by default."""
    responses = list(model["responses"])
    model["domain"]["rounding"] = 1e-9
    for curve in model["curves"]:
        curve.update(past_end=5.0, rounding=1e-6)
        responses += [*curve["clock"], *(part["score"] for part in curve["parts"])]
    for response in responses:
        for term in response["terms"]:
            term["method"] = "surface" if term["description"] == "second-order response surface" else "blend"
            term["output"]["ceiling"] = 5.0


MIGRATIONS = {1: _from_format_1, 2: _from_format_2}  # each to the next format


def _array(path: Path, name: str) -> np.ndarray:
    if not path.is_file():
        raise TundishError(f"the arrays of its fields are in {path.name}, which must lie beside it")
    with suppress(OSError, ValueError, KeyError, EOFError, BadZipFile), np.load(path) as stored:
        if digest(found := stored[name]) == name:
            return found
    raise TundishError(f"{path.name} does not hold the arrays that it was saved with")


def _model(plain: dict[str, Any], written_in: int, path: PathLike) -> Surrogate:
    for earlier in range(written_in, FORMAT):
        MIGRATIONS[earlier](plain)
    for domain in (plain["domain"], *(own for each in plain["responses"] for own in each.get("region", ()))):
        domain["counts"] = [variable["count"] for variable in plain["inputs"]]
    return _built(partial(_array, arrays_beside(path)), Surrogate, plain)


def checksum(plain: Any) -> str:
    """Of the values, not of their spelling: a model that an editor has re-indented still opens."""
    as_floats = json.loads(json.dumps(plain), parse_int=float)
    return hashlib.sha256(json.dumps(as_floats, sort_keys=True).encode()).hexdigest()


def save(path: PathLike, model: Surrogate) -> None:
    with array_file(arrays_beside(path)) if model.fields else nullcontext() as file:
        plain = as_plain(model, file.add if file else digest)
    write_json(path, {"format": FORMAT, "tundish": __version__, "sha256": checksum(plain), "model": plain})


def load(path: PathLike) -> Surrogate:
    """Open a model.json of this release or an earlier one. Nothing in the file is ever run as code.

    Parameters
    ----------
    path : str or Path
        A file from `Fitted.save`, or from `results/<study>/`.

    Returns
    -------
    Surrogate
        Its `predict(frame_or_dict)` gives the columns of `tundish predict`, and `field(name, setting)`
        a field, with a row for each point.

    Examples
    --------
    >>> import tundish
    >>> runs = {"t": range(1, 11), "mass": [2.5 * t + 0.1 * t * t for t in range(1, 11)]}
    >>> tundish.fit(runs, ["mass"]).save("model.json")
    >>> tundish.load("model.json").predict({"t": 5})["mass_pred"].round(1).tolist()
    [15.0]
    """

    def damaged(cause: str) -> TundishError:
        return TundishError(
            f"{path} is damaged or is not a Tundish model: {cause}. `tundish run` rebuilds it."
        )

    try:
        stored = json.loads(Path(path).read_bytes())
    except OSError as error:
        raise TundishError(f"{path} cannot be read: {error.strerror}.") from None
    except (ValueError, RecursionError):
        raise damaged("it is not complete JSON") from None
    if not isinstance(stored, dict) or type(stored.get("format")) is not int or stored["format"] < 1:
        raise damaged("it has no format number")
    if stored["format"] > FORMAT:
        raise TundishError(
            f"{path} has format {stored['format']}, from a newer Tundish. This one ({__version__}) reads "
            f"formats up to {FORMAT}. Upgrade Tundish to use the model."
        )
    if stored.get("sha256") != checksum(stored.get("model")):
        raise damaged("its content does not match its checksum")
    try:
        model = _model(stored["model"], stored["format"], path)
        with np.errstate(all="ignore"):
            stations = {curve.along.name: curve.ends for curve in model.curves}
            trial = [
                *model.predicted_columns(
                    x := np.array([model.domain.low, model.domain.high]), stations
                ).values()
            ]
            trial += [own for each in model.fields for own in each.columns(x[0], model.domain)[1].values()]
        whole = all(np.isfinite(own).all() for own in trial) and len(model.inputs) == len(model.domain.low)
    except TundishError as error:
        raise damaged(str(error)) from None
    except (LookupError, AttributeError, TypeError, ValueError, ArithmeticError):
        whole = False
    if not whole:
        raise damaged("its parts do not fit together")
    return model
