"""The displayed network is the one that was scored, and its tables describe it."""

import numpy as np
import pytest

from tundish.config.studies import load_config
from tundish.data.ingest.build import build_dataset
from tundish.papers.pellet.network import trace_table
from tundish.papers.pellet.predictions import table4
from tundish.papers.pellet.refit import Refits, refit
from tundish.papers.pellet.weights import table5
from tundish.validation.experiments import train_fold
from tundish.validation.structure.units import find_units


@pytest.fixture
def trained(studies, tmp_path):
    pellet = studies["pellet"]
    pellet["network"] |= {
        "hidden": 3,
        "options": {"epochs": 5},
        "genetic": {"population": 8, "generations": 4},
    }
    pellet["comparisons"] = {"table4_rows": pellet["comparisons"]["table4_rows"] | {"repeats": 3}}
    pellet["inputs"].reverse()
    del pellet["paper"], pellet["open_choices"]
    study = load_config({"studies": {"pellet": pellet}}).studies["pellet"]
    data, experiment = build_dataset(study), study.experiments["comparison_table4_rows"]
    refit(data, find_units(data, study), experiment, study).save(tmp_path / "refits.json")
    fits = Refits.load(tmp_path / "refits.json")
    return data, fits, train_fold(data, fits.test, experiment, study)["predicted"][0]


def test_the_refits_are_the_scored_fits_and_table4_shows_the_first(trained):
    data, fits, scored = trained
    np.testing.assert_allclose(fits.predicted[:, fits.test], scored, rtol=1e-12)
    table = table4(data, fits)
    assert (table["actual"] - table["printed_actual"]).abs().max() < 0.00051
    in_order = table.set_index("run").loc[np.array(data.runs)[fits.test]]
    np.testing.assert_allclose(in_order["predicted"], scored[0], rtol=1e-12)
    assert trace_table(fits)["fitness"].iloc[-1] == pytest.approx(1 / (100 * fits.trace[0, -1, 0]))


def test_table5_is_enough_to_rebuild_our_predictions(trained):
    data, fits, _ = trained
    ours, x, y = (
        table5(data.input_names, fits).query("network == 'ours'"),
        data.x[~fits.test],
        data.y[~fits.test],
    )
    scaled = (data.x - x.min(axis=0)) / np.ptp(x, axis=0)
    hidden = np.tanh(scaled @ ours[data.input_names].to_numpy().T + ours["bias"].to_numpy())
    output = hidden @ ours["output"].to_numpy() + ours["output_bias"].iloc[0]
    np.testing.assert_allclose(y.min() + np.ptp(y) * output, fits.predicted[0], atol=1e-9)


def test_table4_keeps_rows_that_only_one_side_has(trained):
    data, fits, _ = trained
    test = fits.test.copy()
    test[[0, 1]] = True, False  # row 1 is not in the printed table, and row 2 is
    table = table4(data, fits._replace(test=test))
    assert list(table.loc[table["printed_actual"].isna(), "run"]) == ["1"]
    assert list(table.loc[table["run"].isna(), "printed_actual"]) == [0.0478]
