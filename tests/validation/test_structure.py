"""What is found to belong together, on tables whose making is known."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.cluster.hierarchy import fclusterdata

import shipped
from designs_of_experiments import DESIGNS, quadratic_surface
from functions import SOURCES, dataset_of, plain_study
from tables import CASES, as_dataset, crossed
from tundish.common.grouping import label_count
from tundish.config.studies import load_config
from tundish.doe.plan import plan_design
from tundish.validation.folds import Units
from tundish.validation.structure.clusters import clusters
from tundish.validation.structure.units import find_units


def units_of(frame, **more):
    return find_units(as_dataset(frame), plain_study(1), **more)


def is_plain(units):
    return list(units.schemes) == ["row"] and label_count(units.layout.settings) == units.layout.size


@pytest.mark.parametrize("shuffled", [False, True])
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("name", "condition", "curves", "tested"),
    [
        ("gridded_curves", (0,), 6, 4),
        ("simulated_grid", (0,), 6, 4),
        ("time_and_position", (0, 1, 2), 6, 6),
        ("logged_curves", (0, 1, 2), 8, 8),
        ("short_curves", (0, 1, 2), 12, 12),
    ],
)
def test_curves_are_found(name, condition, curves, tested, seed, shuffled):
    random = np.random.default_rng(seed)
    runs = CASES[name](random)[0]
    order = random.permutation(len(runs)) if shuffled else np.arange(len(runs))
    units, made = units_of(runs.iloc[order]), order // (len(runs) // curves)
    assert units.headline == "group" and units.layout.condition == condition
    assert np.array_equal(units.layout.groups[:, None] == units.layout.groups, made[:, None] == made)
    assert units.schemes["group"].max() + 1 == tested


def test_curves_are_found_in_a_large_table():
    random = np.random.default_rng(0)
    rows = crossed(pd.DataFrame(random.random((500, 3)), columns=list("abc")), time=np.arange(12.0))
    rows["a"] += random.normal(0, 3e-4, len(rows))
    assert label_count(units_of(rows.assign(y=rows.a * rows.time)).layout.groups) == 500


def test_a_grid_of_noise_has_curves_only_on_request():
    rows = crossed(pd.DataFrame({"a": np.arange(4.0)}), time=np.arange(12.0))
    rows["y"] = rows.a + rows.time + np.random.default_rng(0).normal(size=48)
    assert is_plain(units_of(rows)) and units_of(rows, wants_curves=True).layout.condition == (0,)


@pytest.mark.parametrize("seed", range(3))
def test_logged_replicates_are_one_setting(seed):
    units = units_of(CASES["near_replicates"](np.random.default_rng(seed))[0])
    assert (
        list(units.schemes) == ["row"] and units.schemes["row"].tolist() == np.repeat(range(20), 3).tolist()
    )


@pytest.mark.parametrize("seed", range(5))
def test_clusters_match_scipys_single_linkage(seed):
    random = np.random.default_rng(seed)
    centres = random.permutation(list(product(np.linspace(0, 1, 4), repeat=3)))[:15]
    points = np.repeat(centres, random.integers(1, 30, 15), axis=0)
    points += random.normal(0, 10 ** random.uniform(-5, -2.3), points.shape)
    ours, theirs = clusters(points), fclusterdata(points, 0.1, "distance")
    assert np.array_equal(ours[:, None] == ours, theirs[:, None] == theirs)


@pytest.mark.parametrize("seed", range(3))
def test_a_log_is_found_by_its_order_alone(seed):
    runs = CASES["plant_log"](np.random.default_rng(seed))[0]
    assert units_of(runs).headline == units_of(runs.assign(hour=np.arange(120.0))).headline == "later"
    assert is_plain(units_of(runs.sample(frac=1, random_state=seed)))


@pytest.mark.parametrize("key", [None, 0, -1], ids=["unsorted", "by an input", "by the response"])
@pytest.mark.parametrize(
    ("name", "rows"), list(product(["borehole", "ishigami", "pure_noise"], [12, 40, 200]))
)
def test_scattered_rows_stand_alone(name, rows, key):
    table = np.column_stack(SOURCES[name].sample(np.random.default_rng(rows), rows))
    table = table if key is None else table[table[:, key].argsort()]
    units = find_units(dataset_of(table[:, :-1], table[:, -1]), plain_study(1))
    assert is_plain(units) and (units.schemes["row"] >= 0).all()


@pytest.mark.parametrize(
    ("array", "count", "levels"), [("L9", 4, 3), ("L16", 5, 4), ("L25", 3, 5), ("L27", 13, 3), ("L32", 9, 4)]
)
def test_an_orthogonal_array_has_no_curves(array, count, levels):
    factors = {f"x{k}": {"range": [1, 2], "levels": levels} for k in range(count)}
    study = {"table": "runs.csv", "responses": ["y"], "factors": factors, "design": {"array": array}}
    study = load_config({"studies": {"mine": study}}).studies["mine"]
    x = plan_design(study)[list(factors)].to_numpy(float)
    assert is_plain(find_units(dataset_of(x, np.sin(5 * x[:, 0]) + x[:, 1] * x[:, 2]), plain_study(1)))


def test_the_ladle_design_has_no_curves():
    assert is_plain(find_units(shipped.ladle_dataset(), plain_study(1)))


@pytest.mark.parametrize("design", DESIGNS)
def test_a_small_design_is_one_and_only_its_centre_goes_untested(design):
    runs = quadratic_surface(np.random.default_rng(0), design)[0]
    units = units_of(runs)
    untested = runs[units.schemes["row"] < 0].drop(columns="y")
    assert units.layout.designed and list(units.schemes) == ["row"] and (untested == 30).all(axis=None)
    assert bool(len(untested)) == design.startswith(("rotatable", "Box", "2^4"))


def test_a_levels_only_row_is_never_held_out():
    units = units_of(CASES["rare_level"](np.random.default_rng(0))[0])
    assert np.flatnonzero(units.schemes["row"] < 0).tolist() == [0]


def test_units_survive_their_file(tmp_path):
    (units := units_of(CASES["gridded_curves"](np.random.default_rng(0))[0])).save(tmp_path / "folds.json")
    np.testing.assert_equal(vars((loaded := Units.load(tmp_path / "folds.json")).layout), vars(units.layout))
    np.testing.assert_equal(loaded.schemes, units.schemes)
