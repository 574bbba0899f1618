import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import tundish
from awkward import awkward_model, awkward_queries
from exported import EXPORTS
from tundish.common.files import read_csv
from tundish.errors import TundishError
from tundish.fitting.surface import is_surface
from tundish.model.storage import checksum, save

HERE = Path(__file__).parent
MODELS = HERE.parent / "released" / "models"
RELEASED = [HERE / "format1", HERE / "format2", *sorted(MODELS.iterdir())]


@pytest.fixture
def path(tmp_path):
    save(tmp_path / "model.json", awkward_model())
    return tmp_path / "model.json"


def test_a_stored_model_predicts_the_same_even_reformatted(path):
    path.write_text(json.dumps(json.loads(path.read_text()), indent=2, sort_keys=True), encoding="utf-8-sig")
    pd.testing.assert_frame_equal(
        tundish.load(path).predict(awkward_queries()), awkward_model().predict(awkward_queries())
    )


def released(folder):
    """Never rewrite these files: they stand for what users have stored."""
    table = read_csv(folder / "predicted.csv")
    first = next(k for k, name in enumerate(table) if name.endswith("_pred"))
    return tundish.load(folder / "model.json"), table.iloc[:, :first], table.iloc[:, first:]


@pytest.mark.parametrize("folder", RELEASED, ids=lambda folder: folder.name)
def test_earlier_formats_predict_as_they_did(folder):
    model, asked, expected = released(folder)
    pd.testing.assert_frame_equal(model.predict(asked), asked.join(expected), rtol=1e-9, atol=1e-9)
    assert any(is_surface(response.terms) for response in model.responses) == (folder.name == "surface")


@pytest.mark.parametrize("export", EXPORTS)
def test_earlier_formats_export_as_they_did(export):
    cases = list(map(released, RELEASED))
    for found, (*_, expected) in zip(export([case[:2] for case in cases]), cases, strict=True):
        assert found == pytest.approx(expected.to_numpy(float), rel=1e-7, abs=1e-7)


def test_a_stored_model_goes_by_its_own_constants_and_not_by_its_words(tmp_path):
    model, asked, expected = released(MODELS / "basis")
    curve, surface = model.curves[0], released(MODELS / "surface")[0].responses[0].terms
    save(tmp_path / "model.json", replace(model, outputs=[replace(curve, past_end=50.0)]))
    wider = tundish.load(tmp_path / "model.json").predict(asked)["y_high"] > expected["y_high"] + 1e-6
    assert wider.any() and wider.tolist() == (~asked["t"].between(*curve.ends)).tolist()
    assert is_surface([replace(surface[0], description="reworded")])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text[: len(text) // 2], "not complete JSON"),
        (lambda text: text.replace('"format": 3', '"format": 4'), "newer Tundish"),
        (lambda text: text.replace('"weight": 0.25', '"weight": 0.3', 1), "checksum"),
        (lambda text: "[1, 2]", "no format number"),
    ],
)
def test_a_bad_file_is_named(path, change, message):
    path.write_text(change(path.read_text()))
    with pytest.raises(TundishError, match=message):
        tundish.load(path)


def places(node):
    for key in node if isinstance(node, dict) else range(min(len(node), 2)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places(node[key])


@pytest.mark.parametrize("rounds", [150, pytest.param(3000, marks=pytest.mark.slow)])
def test_fuzzed_files_are_refused_or_usable(path, rounds):
    random, original, refused = np.random.default_rng(0), path.read_bytes(), 0
    expected = awkward_model().predict(awkward_queries())
    junk = [None, "x", [], {}, -1, 10**400, 1e308, float("nan"), [[1]], [1, 2, 3], True]
    for round_ in range(rounds):
        content = bytearray(original)
        if round_ % 2:  # a wrong part under a right checksum
            stored = json.loads(original)
            spots = list(places(stored["model"]))
            node, key = spots[random.integers(len(spots))]
            node[key] = junk[random.integers(len(junk))]
            content = json.dumps(stored | {"sha256": checksum(stored["model"])}).encode()
        else:
            content[random.integers(len(content))] = random.integers(256)
        path.write_bytes(content)
        try:
            model = tundish.load(path)
        except TundishError:
            refused += 1
            continue
        if round_ % 2:
            assert model.evaluate(np.array([model.domain.low] * 3)).value.shape == (3, len(model.responses))
        else:
            pd.testing.assert_frame_equal(model.predict(awkward_queries()), expected)
    assert refused > rounds / 2


def test_a_frame_is_matched_by_name_and_keeps_its_index():
    queries = awkward_queries().set_index(np.arange(len(awkward_queries()))[::-1])
    shuffled = queries.iloc[:, ::-1].rename(
        columns={"grade": " GRADE", "time </script>": "time </script> [s]"}
    )
    pd.testing.assert_frame_equal(
        *(awkward_model().predict(frame).iloc[:, 4:] for frame in (shuffled, queries))
    )
    assert awkward_model().predict(queries[:0]).shape == (0, 11)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"grade": "new"}, "'new' is not a known level"),
        ({"fixed": np.nan}, "row 0, column 'fixed'"),
        ({"fixed": "high"}, "not a number"),
    ],
)
def test_a_bad_cell_in_a_frame_is_named(change, message):
    with pytest.raises(TundishError, match=message):
        awkward_model().predict(awkward_queries().assign(**change))
