"""Rounding passes, and an edit that would matter to a reader does not."""

import json
import re
import shutil
from base64 import b64encode
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import tundish
from field_problems import PLATE, moved_plate
from tundish.common.files import read_csv, write_csv
from tundish.data.dataset import Dataset
from tundish.model.export.sources import python_source
from tundish.model.storage import checksum, load, save
from tundish.workflow.archive.comparison import (
    DIFFERS,
    IDENTICAL,
    WITHIN_ROUNDING,
    compare,
    redrawn,
    texts,
    verdict_of,
)
from tundish.workflow.archive.comparison.yardsticks import Move
from workflows import ROOT, run_tundish, write_small_study

RELEASED = ROOT / "tests/released"


def copies(source, tmp_path):
    return [shutil.copytree(source, tmp_path / name) for name in ("claimed", "trusted")]


@pytest.fixture
def folders(tmp_path):
    return copies(RELEASED / "results", tmp_path)


def differing(folders):
    return [each.file for each in compare(*folders) if each.verdict == DIFFERS]


def change(path, column, how, row=0):
    table = read_csv(path)
    table.loc[row, column] = how(table.loc[row, column])
    write_csv(path, table)


def substitute(path, pattern, new):
    text, count = re.subn(pattern, new, path.read_text(), count=1)
    assert count
    path.write_text(text)


def change_model(path, how):
    """As a forger would, with its checksum put right."""
    stored = json.loads(path.read_text())
    how(stored["model"])
    path.write_text(json.dumps(stored | {"sha256": checksum(stored["model"])}))


def shift(response, by):
    for term in response["terms"]:
        term["output"]["centre"] += by


def test_a_copy_is_identical_and_empty_folders_prove_nothing(folders, tmp_path):
    assert verdict_of(compare(*folders)) == IDENTICAL
    assert verdict_of(compare(tmp_path / "no", tmp_path / "such")) == DIFFERS


@pytest.mark.parametrize(
    ("file", "column", "harmless", "forged"),
    [
        ("validation.csv", "rmse", lambda v: v * 0.997, lambda v: v * 0.97),
        ("validation.csv", "r2", lambda v: 1 - (1 - v) * 0.994, lambda v: 1 - (1 - v) * 0.9),
        ("validation.csv", "coverage", lambda v: v + 1e-15, lambda v: v - 1 / 18),
        ("validation_predictions.csv", "predicted", lambda v: v + 0.003, lambda v: v + 0.1),
        ("validation_predictions.csv", "high", lambda v: v + 0.003, lambda v: v - 0.1),
        ("validation_predictions.csv", "actual", lambda v: v + 1e-12, lambda v: v + 0.003),
        ("dataset.csv", "y", lambda v: v + 1e-12, lambda v: v + 0.003),
        ("optimum.csv", "a", lambda v: v + 0.002, lambda v: v + 0.05),
        ("optimum.csv", "y_pred", lambda v: v - 0.003, lambda v: v - 0.1),
        ("sensitivity.csv", "total", lambda v: v + 0.002, lambda v: v + 0.03),
        ("regression.csv", "coefficient", lambda v: v * (1 + 1e-12), lambda v: v * 1.001),
        ("regression.csv", "p", lambda v: v + 1e-14, lambda v: v + 1e-3),
    ],
)
def test_a_number_goes_by_its_own_yardstick(folders, file, column, harmless, forged):
    change(folders[0] / file, column, harmless)
    assert verdict_of(compare(*folders)) == WITHIN_ROUNDING
    change(folders[0] / file, column, forged)
    assert differing(folders) == [file]


@pytest.mark.parametrize(
    ("value", "claimed", "verdict"),
    [(1500, 1500.01, WITHIN_ROUNDING), (1500, 1501, DIFFERS), (2e-12, 3e-12, DIFFERS)],
)
def test_a_constant_goes_by_its_own_interval(folders, value, claimed, verdict):
    for folder, own in zip(folders, (claimed, value), strict=True):
        rows = f"E,2e11,1e11,3e11\nk,{own},{0.999 * value},{1.001 * value}\n"
        (folder / "calibration.csv").write_text(f"constant,value,low,high\n{rows}")
    assert verdict_of(compare(*folders)) == verdict


def test_a_response_is_known_by_its_label_too(folders):
    data = Dataset.load(folders[1] / "work/dataset.npz")
    outputs = [replace(each, variable=replace(each.variable, label="Sag")) for each in data.outputs]
    for folder, value in zip(folders, (21.003, 21), strict=True):
        replace(data, outputs=outputs).save(folder / "work/dataset.npz")
        (folder / "scatter.csv").write_text(f"response,nominal\nSag,{value}\n")
    assert verdict_of(compare(*folders)) == WITHIN_ROUNDING


def test_a_claimed_error_does_not_widen_the_room_of_predictions(folders):
    change(folders[0] / "validation.csv", "rmse", lambda v: 1e3 * v, row=1)
    row = read_csv(folders[0] / "validation_predictions.csv").query("model == 'linear'").index[0]
    change(folders[0] / "validation_predictions.csv", "predicted", lambda v: v + 1, row)
    assert differing(folders) == ["validation.csv", "validation_predictions.csv"]


def test_errors_that_are_only_rounding_are_equal_in_tables_and_in_prose(folders):
    for folder, error in zip(folders, (9e-15, 5e-14), strict=True):
        change(folder / "validation.csv", "rmse", lambda _, error=error: error)
        (folder / "summary.txt").write_text(f"Expect an error of {error:.3g}.")
    assert verdict_of(compare(*folders)) == WITHIN_ROUNDING
    (folders[1] / "summary.txt").write_text("Expect an error of 0.2.")
    assert differing(folders) == ["summary.txt"]


@pytest.mark.parametrize(
    ("file", "column", "by"),
    [
        ("validation.csv", "rmse", -0.1),
        ("dataset.csv", "y", 0.1),
        ("dataset.csv", "a", 0.1),
        ("validation_predictions.csv", "actual", 0.1),
    ],
)
def test_an_offset_widens_no_room(folders, file, column, by):
    data = Dataset.load(folders[1] / "work/dataset.npz")
    outputs = [replace(each, values=each.values + 1e9) for each in data.outputs]
    for folder in folders:
        replace(data, x=data.x + 1e9, outputs=outputs).save(folder / "work/dataset.npz")
        change(folder / file, column, lambda v: v + 1e9 * (column != "rmse"))
    change(folders[0] / file, column, lambda v: v + 1e-6)
    assert verdict_of(compare(*folders)) == WITHIN_ROUNDING
    change(folders[0] / file, column, lambda v: v + 2 * by)
    assert differing(folders) == [file]


def test_a_run_that_a_search_made_cannot_move(folders):
    change(folders[0] / "optimum.csv", "a", lambda v: v + 0.002)
    assert verdict_of(compare(*folders)) == WITHIN_ROUNDING
    for folder in folders:
        (folder / "search.csv").write_text("run\n")
    assert differing(folders) == ["optimum.csv"]


def test_line_endings_are_no_difference(folders):
    for folder, ending in zip(folders, (b"\r\n", b"\n"), strict=True):
        (folder / "summary.txt").write_bytes(b"An error of 0.2." + ending)
    assert verdict_of(compare(*folders)) == WITHIN_ROUNDING


def test_a_tiny_coefficient_of_a_large_input_is_not_taken_for_zero(folders):
    data = Dataset.load(folders[1] / "work/dataset.npz")
    for folder, coefficient in zip(folders, (1e-14, 2e-14), strict=True):
        (folder / "regression.csv").write_text(f"response,term,coefficient,actual\ny,a^2,1,{coefficient}\n")
    assert differing(folders) == []
    for folder in folders:
        replace(data, x=data.x * [1e7, 1, 1]).save(folder / "work/dataset.npz")
    assert differing(folders) == ["regression.csv"]


@pytest.mark.parametrize(
    ("file", "pattern", "new"),
    [
        ("optimum.csv", ",True,", ",False,"),
        ("validation_predictions.csv", r"\ny,recommended[^\n]*", ""),
        ("validation.csv", "rmse,mre", "mre,rmse"),
        ("validation.csv", r"(?<=,18,)[\d.]+", "nan"),
        ("validation.csv", r"(?<=,18,)[\d.]+", "inf"),
        ("summary.txt", "expect", "never expect"),
        ("summary.txt", "18 held-out", "19 held-out"),
        ("model.json", "}$", ""),
    ],
)
def test_words_rows_and_counts_are_exact(folders, file, pattern, new):
    substitute(folders[0] / file, pattern, new)
    assert differing(folders) == [file]


def test_a_file_may_be_neither_dropped_nor_added(folders):
    (folders[0] / "optimum.csv").rename(folders[0] / "better.html")
    assert differing(folders) == ["better.html", "optimum.csv"]


@pytest.mark.parametrize(
    ("claimed", "trusted", "moves", "agree"),
    [
        ("R² 0.9969", "R² 0.9968", [], True),
        ("R² 0.9989", "R² 0.9968", [], False),
        ("0.2", "0.3", [], False),
        ("12%", "13%", [], True),
        ("12 claims", "13 claims", [], False),
        ("-0.25", "0.25", [], False),
        ("4.7 MPa", "4.72 MPa", [], False),
        ("4.7 MPa", "4.72 MPa", [Move(4.698, 4.7204, False)], True),
        ("4.5 MPa", "4.72 MPa", [Move(4.698, 4.7204, False)], False),
        ("9.68%", "9.7%", [Move(0.0968, 0.097, False)], True),
        ("a − 2e-15 b", "a + 8e-16 b", [Move(-2e-15, 8e-16, True)], True),
        ("a − 2.5 b", "a + 2.5 b", [], False),
        ("1e999", "1.5", [], False),
    ],
)
def test_a_printed_number_moves_by_its_last_digit_or_with_its_source(claimed, trusted, moves, agree):
    assert (not list(texts.differences(claimed, trusted, moves))) == agree


def test_a_model_goes_by_what_it_predicts(folders):
    path = folders[0] / "model.json"
    change_model(path, lambda model: model["responses"][0]["terms"].reverse())
    change_model(path, lambda model: shift(model["responses"][0], 1e-9))
    assert verdict_of(compare(*folders)) == WITHIN_ROUNDING
    change_model(path, lambda model: shift(model["responses"][0], 0.1))
    assert differing(folders) == ["model.json"]


@pytest.mark.parametrize(
    "forge",
    [
        lambda model: model["inputs"][0].update(unit="inch"),
        lambda model: model["domain"].update(slack=10.0, reach=10.0),
        lambda model: model["responses"][0]["interval"].update(spread=0.0),
    ],
)
def test_a_models_units_flags_and_intervals_count_too(folders, forge):
    change_model(folders[0] / "model.json", forge)
    assert differing(folders) == ["model.json"]


def test_a_curve_is_compared_along_its_length(tmp_path):
    folders = copies(RELEASED / "models/basis", tmp_path)
    for by, verdict in ((1e-10, WITHIN_ROUNDING), (0.5, DIFFERS)):
        change_model(
            folders[0] / "model.json", lambda m, by=by: shift(m["curves"][0]["parts"][0]["score"], by)
        )
        assert verdict_of(compare(*folders)) == verdict


def test_an_export_must_print_its_own_model_and_is_never_run(folders, tmp_path):
    change_model(folders[0] / "model.json", lambda model: shift(model["responses"][0], 1e-6))
    for folder in folders:
        (folder / "export").mkdir()
        (folder / "export/surrogate.py").write_text(python_source(load(folder / "model.json")))
    assert {each.file: each.verdict for each in compare(*folders)}["export/surrogate.py"] == WITHIN_ROUNDING
    honest = (path := folders[0] / "export/surrogate.py").read_text()
    substitute(path, r"\d\.\d{12,}", lambda number: repr(float(number[0]) * 1.0001))
    assert differing(folders) == ["export/surrogate.py"]
    path.write_text(f"{honest}\nopen({str(tmp_path / 'ran')!r}, 'w')\n")
    assert differing(folders) == ["export/surrogate.py"] and not (tmp_path / "ran").exists()


def test_the_arrays_of_the_data_are_compared(folders):
    data = Dataset.load(path := folders[0] / "work/dataset.npz")
    replace(data, x=data.x * (1 + 1e-14)).save(path)
    assert verdict_of(compare(*folders)) == WITHIN_ROUNDING
    replace(data, x=data.x[::-1]).save(path)
    assert differing(folders) == ["work/dataset.npz"]


@pytest.mark.exhaustive
def test_a_field_is_compared_at_every_point_in_the_model_and_on_the_page(tmp_path):
    fitted = tundish.fit(
        factors={name: {"range": list(ends)} for name, ends in PLATE.items()},
        design={"method": "latin_hypercube", "runs": 12},
        responses=["S"],
        validation={"leave_one_out_up_to": 0, "folds": 3},
        simulator={"function": moved_plate, "over": "points"},
    )
    (tmp_path / "made").mkdir()
    fitted.save(tmp_path / "made/model.json"), fitted.report(tmp_path / "made/report.html")
    folders, (field,) = copies(tmp_path / "made", tmp_path), fitted.model.fields
    for by, expected in ((1e-7, []), (0.5, ["model.arrays.npz", "model.json"])):
        shapes = field.values.shapes.copy()
        shapes[0, np.abs(shapes[0]).argmax()] *= 1 + by
        forged = replace(field, values=replace(field.values, shapes=shapes))
        save(folders[0] / "model.json", replace(fitted.model, outputs=[forged]))
        assert differing(folders) == expected and verdict_of(compare(*folders)) != IDENTICAL
    fitted.save(folders[0] / "model.json")
    substitute(folders[0] / "report.html", r'(?<="shapes": "base64,).{8}', "AACAPwAA")
    assert differing(folders) == ["report.html"]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    write_small_study(folder := tmp_path_factory.mktemp("study"))
    run_tundish(folder, "run", "--cores", "1")
    return folder / "results/mine"


BETTER = b64encode(b"response,rmse\ny,0\n").decode()


@pytest.mark.slow
def test_nothing_on_the_page_can_be_edited_but_its_provenance(built, tmp_path):
    folders = copies(built, tmp_path)
    substitute(page := folders[0] / "report.html", r", numpy [\d.]+", ", numpy 1.0")
    substitute(page, "<td>runs.csv</td>", "<td>inputs/runs.csv</td>")
    assert verdict_of(compare(*folders)) == IDENTICAL
    substitute(page, r'\["number", 1e-12\]', '["number", 1.0000000001e-12]')
    assert verdict_of(compare(*folders)) == WITHIN_ROUNDING
    honest = page.read_text()
    for pattern, new in [
        (r"(?<=off by about )[\d.]+", lambda number: f"{float(number[0]) / 2:g}"),
        (r'(?<=<td class="number">)0\.\d{3,}', lambda number: f"{float(number[0]) * 0.9:.4g}"),
        ("depends most on", "hardly depends on"),
        ("<h2>Provenance</h2></summary>", r"\g<0><p>Approved by the authority.</p>"),
        ("<tbody>", f"<tbody><tr><td>Approved</td><td><code>{'0' * 64}</code></td></tr>"),
        ("<h1>", "<h1>base64,Approved"),
        (r'(?<=data:text/csv;base64,)[^"]*', BETTER),
        (r'(?<=data:image/png;base64,)[^"]*', BETTER),
        (r"(?s)(const arithmetic = .*?\d\.)\d{12,}", r"\g<1>123"),
        (r'(?<="x": \[\[)[\d.]+', "1.2345"),
        ('"min": 1.5,', '"min": 1.4,'),
        (r'\["number", 1.5\]', '["number", 1.4]'),
        (r'\["subtract", ', '["add", '),
    ]:
        page.write_text(honest)
        substitute(page, pattern, new)
        assert differing(folders) == ["report.html"], pattern


@pytest.mark.slow
def test_the_edge_of_failure_on_the_page_goes_by_where_it_lies(tmp_path):
    runs = pd.DataFrame(np.random.default_rng(0).random((24, 2)), columns=["a", "b"])
    runs["y"] = (runs["a"] + runs["b"]).where(runs["a"] < 0.7, -999)
    fitted = tundish.fit(runs, ["y"], failure_codes=[-999], validation={"leave_one_out_up_to": 0, "folds": 2})
    (tmp_path / "made").mkdir()
    fitted.save(tmp_path / "made/model.json"), fitted.report(tmp_path / "made/report.html")
    folders = copies(tmp_path / "made", tmp_path)
    honest = (page := folders[0] / "report.html").read_text()
    substitute(page, r'(?<="whitened": \[)[^,]+', lambda number: repr(float(number[0]) * (1 + 1e-5)))
    assert verdict_of(compare(*folders)) == WITHIN_ROUNDING
    for pattern, new in [
        (r'(?<="whitened": \[)[^,]+', "3.0"),
        (r'(?<="whitened": \[)[^,]+, ', ""),
        (r'(?<="whitener": \[)[^,]+, ', ""),
        (r'(?<="whitener": \[)[^,]+', '"none"'),
        (r'(?<="gap": \[)[^,]+', "0.0"),
        (r'(?<="features": \[\[)[^,]+', "0.123"),
    ]:
        page.write_text(honest)
        substitute(page, pattern, new)
        assert differing(folders) == ["report.html"], pattern


@pytest.mark.slow
def test_a_picture_that_came_out_otherwise_is_named(built, tmp_path):
    folders = copies(built, tmp_path)
    shutil.copy(folders[0] / "figures/residuals.png", folders[0] / "figures/parity.png")
    assert redrawn(*folders) == ["figures/parity.png"]
