"""`fidelity` in memory: the model, what is held out, the design, the search and the refusals."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

import tundish
from exported import in_python
from tundish.api.folds import validated
from tundish.config.studies import load_config
from tundish.data.dataset import Dataset, Variable, numbers
from tundish.data.levels import split_by_level
from tundish.doe.plan import plan_design
from tundish.errors import TundishError
from tundish.fitting.corrections import Form, Use, _left_out
from tundish.model.scaling import fit_encoding, fit_output
from tundish.optimise.noise import noise_of
from tundish.optimise.search.levels import levelled_belief
from two_levels import MISLEADING, STANDARD

FINE = {"input": "mesh", "best": "fine"}
CURRIN = STANDARD["currin"]
SQUARE = {"a": {"range": [0, 1]}, "b": {"range": [0, 1]}}


def fresh_error(fitted, pair):
    x = pair.sample(300, 7)
    truth, found = pair.fine(*x.T), fitted.predict(pd.DataFrame(x, columns=pair.names))
    return np.sqrt(np.mean((found["y_pred"] - truth) ** 2)) / truth.std()


@cache
def currin():
    return tundish.fit(
        CURRIN.table(1), ["y"], fidelity=FINE, validation={"leave_one_out_up_to": 0, "folds": 2}
    )


def designed(**keys):
    study = {"factors": SQUARE, "design": {"method": "latin_hypercube", "runs": 24}, "table": "runs.csv"}
    return load_config({"studies": {"mine": study | {"responses": ["y"]} | keys}}).studies["mine"]


@pytest.mark.parametrize("nested", [True, False])
def test_coarse_runs_halve_the_error_wherever_the_fine_ones_lie(nested):
    table = CURRIN.table(2, nested)
    alone = tundish.fit(table.query("mesh == 'fine'").drop(columns="mesh"), ["y"])
    assert fresh_error(tundish.fit(table, ["y"], fidelity=FINE), CURRIN) < fresh_error(alone, CURRIN) / 2


def test_misleading_runs_leave_the_predictions_of_the_fine_ones_alone():
    pair = MISLEADING["unrelated"]
    table = pair.table(1)
    alone = tundish.fit(table.query("mesh == 'fine'").drop(columns="mesh"), ["y"])
    assert fresh_error(tundish.fit(table, ["y"], fidelity=FINE), pair) == pytest.approx(
        fresh_error(alone, pair)
    )


def test_three_levels_that_are_numbers_are_ranked_by_their_distance_from_the_best():
    cheapest, errors, chains = CURRIN._replace(fine=lambda a, b: CURRIN.fine(a, b) - 4 * b**2), [], []
    for seed in range(1, 21):
        x = CURRIN.sample(40, seed)
        frames = [
            pd.DataFrame(x[:count], columns=CURRIN.names).assign(
                size=size, y=CURRIN.fine(*x[:count].T) - size * x[:count, 1] ** 2
            )
            for size, count in ((0, 5), (4.0, 40), (0.5, 12))
        ]
        fitted = tundish.fit(pd.concat(frames), ["y"], fidelity={"input": "size", "best": 0})
        (middle,) = fitted.model.responses[0].cheaper
        chains.append([middle.variable.name, middle.cheaper[0].variable.name])
        alone = tundish.fit(frames[1].drop(columns="size"), ["y"])
        errors.append((fresh_error(fitted, CURRIN), fresh_error(alone, cheapest)))
    assert chains == [["0.5", "4"]] * 20
    chained, single = np.linalg.norm(errors, axis=0)
    assert chained < 1.5 * single


def test_the_stored_model_and_its_export_predict_alike_without_the_level(tmp_path):
    currin().save(tmp_path / "model.json")
    asked = pd.DataFrame(CURRIN.sample(20, 3), columns=CURRIN.names)
    model, expected = (
        tundish.load(tmp_path / "model.json"),
        currin().predict(asked).iloc[:, 2:].to_numpy(float),
    )
    assert model.responses[0].cheaper and model.input_names == CURRIN.names
    assert np.array_equal(model.predict(asked).iloc[:, 2:].to_numpy(float), expected)
    assert np.allclose(in_python([(model, asked)])[0], expected, 1e-5, 1e-5)


def test_a_dataset_keeps_its_cheaper_runs_on_disk(tmp_path):
    currin()._stages.data.save(tmp_path / "dataset.npz")
    data = Dataset.load(tmp_path / "dataset.npz")
    assert np.allclose(data.cheaper.x, CURRIN.settings(1)[0]) and np.allclose(data.x, CURRIN.settings(1)[1])


def test_neither_a_held_out_run_nor_its_coarse_twin_reaches_its_prediction():
    def first_fold(table):
        stages = tundish.fit(table, ["y"], fidelity=FINE)._stages
        return next(validated(stages.study, stages.data, stages._units, "row", [0], baselines=False))

    table = CURRIN.table(1)
    before = first_fold(table)
    twins = table["x0"] == table.query("mesh == 'fine'")["x0"].iloc[before["row"].item()]
    assert twins.sum() == 2
    after, other = (
        first_fold(table.assign(y=table["y"] + 0.5 * own)) for own in (twins, table["mesh"] == "coarse")
    )
    assert all(before[key] == after[key] for key in ("recommended", "low", "high"))
    assert before["recommended"] != other["recommended"]


def test_held_out_predictions_of_a_draw_are_those_of_a_refit():
    random = np.random.default_rng(0)
    x, y, settings = random.random((7, 3)), random.normal(size=7), np.array([0, 0, 2, 3, 4, 5, 6])
    encoding = fit_encoding(x, [0] * 3)
    form = Form(Use.INPUT, encoding, fit_output(y), encoding(x), y)
    draw = np.ones((1, form.parameters))
    matrix, test = form.covariances(draw)[0], settings == 0
    refit = matrix[test][:, ~test] @ np.linalg.solve(matrix[~test][:, ~test], form.target[~test])
    assert np.allclose(_left_out(form, draw, settings)[0][0, test], y.mean() + form.output.scale * refit)


def test_the_report_says_which_level_is_meant():
    assert "for mesh at fine. They are based on 8 runs at that level, and 40 at coarse" in currin().summary
    assert currin().validation["n"].eq(8).all() and set(currin().sensitivity["input"]) == {"x0", "x1"}


def test_costlier_levels_repeat_settings_and_more_runs_move_none():
    def runs(copies, **keys):
        design = {"method": "latin_hypercube", "runs": 24, "copies": copies}
        fidelity = {"input": "lc", "best": 5, "cost": {20: 1, 5: 64, 10: 8}} | keys
        return {
            *plan_design(designed(design=design, fidelity=fidelity))[["a", "b", "lc"]].itertuples(index=False)
        }

    one, two = runs(1), runs(2)
    coarse, middle, fine = ({run[:2] for run in two if run.lc == level} for level in (20, 10, 5))
    assert fine < middle < coarse and [*map(len, (fine, middle, coarse))] == [6, 12, 48]
    assert one < two < runs(2, runs={10: 12, 5: 9})
    assert {run[:2] for run in one} == {
        *plan_design(designed())[["a", "b"]].itertuples(index=False, name=None)
    }


def test_extra_runs_without_a_level_are_coarse(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "old.csv").write_text("a,b\n0.11,0.12\n")
    (tmp_path / "new.csv").write_text("a,b,mesh\n0.11,0.12,fine\n")
    study = designed(
        factors=SQUARE | {"mesh": {"levels": ["fine", "coarse"]}},
        fidelity=FINE,
        extra_runs=["old.csv", "new.csv"],
    )
    assert list(plan_design(study)["mesh"][-2:]) == ["coarse", "fine"]


def bowl(a, b, mesh):
    """The coarse level is lower everywhere, and least somewhere else."""
    return {"y": 2 + (a - 0.3) ** 2 + (b - 0.6) ** 2 - (mesh == "coarse") * (1 + 0.4 * a)}


def bowl_study(**optimise):
    factors, aim = SQUARE | {"mesh": {"levels": ["coarse", "fine"]}}, {"objectives": {"y": "minimise"}}
    design = {"method": "latin_hypercube", "runs": 16}
    return tundish.fit(
        None, ["y"], factors=factors, simulator=bowl, fidelity=FINE, optimise=aim | optimise, design=design
    )


def test_a_search_keeps_to_its_cost_and_answers_with_a_fine_run():
    fitted = bowl_study(budget=12)
    runs, (best,) = fitted.search, fitted.optimum.itertuples()
    assert len(runs) > 22 and np.where(runs["mesh"] == "fine", 1, 0.1).sum() <= 12
    assert runs.set_index("run")["mesh"][best.run] == "fine" and 2 <= best.y_simulated < 2.001


@pytest.mark.exhaustive
def test_an_optimum_is_checked_at_the_best_level():
    assert 2 <= bowl_study().optimum["y_simulated"].item() < 2.01


def test_what_an_exact_ratio_leaves_is_not_taken_for_noise():
    x = np.vstack([coarse := CURRIN.sample(40, 1), coarse[:6], [[0.5, 0.5], [0.5001, 0.5001]]])
    y = (2 + np.sin(3 * x[:, :1])) * (1 + x[:, 1:]) * np.where(np.arange(48) < 40, 0.8, 1)[:, None]
    every = Dataset([*map(str, range(48))], [Variable("a"), Variable("b")], x, numbers([Variable("y")], y))
    data = split_by_level(every, ["coarse"] * 40 + ["fine"] * 8, ["fine", "coarse"])
    (process,) = levelled_belief(data, ["y"]).processes
    assert process.level == "coarse" and noise_of(process, data.x, data.y[:, 0], data.x) == (False, True)


def test_a_field_lies_on_a_mesh_of_the_best_level():
    def plate(a, b, n):
        u, v = (grid.ravel() for grid in np.meshgrid(*[np.linspace(0, 1, n)] * 2))
        return {"points": np.column_stack([u, v]), "S": a * u + b * v}

    simulator = {"function": plate, "over": "points", "properties": {"n": 4}}
    keys = {"factors": SQUARE, "design": {"method": "latin_hypercube", "runs": 16}, "simulator": simulator}
    (field,) = tundish.fit(None, ["S"], fidelity={"input": "n", "best": 9}, **keys)._stages.data.fields
    assert len(field.mesh.nodes) == 81 and len(field.by_run) == 6


@pytest.mark.parametrize(("cost", "level"), [(1, "fine"), (1e6, "coarse")])
def test_next_runs_weigh_the_cost(cost, level):
    fitted = tundish.fit(CURRIN.table(1), ["y"], fidelity=FINE | {"cost": {"coarse": 1, "fine": cost}})
    assert fitted.next_runs["mesh"].mode().item() == level


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"fidelity": FINE}, "no level but fine"),
        ({"fidelity": {"input": "a", "best": 1}}, "a list of `levels`"),
        ({"fidelity": FINE | {"cost": {"coarse": 9, "fine": 1}}}, "that no other exceeds"),
        ({"fidelity": FINE | {"cost": {"coarse": 1, "fine": 9}, "runs": {"fine": 30}}}, "of the 24 runs"),
        ({"fidelity": FINE | {"cost": {"coarse": 1, "fine": 9}, "runs": {"coarse": 9}}}, "a costlier level"),
        (
            {"fidelity": FINE, "factors": SQUARE | {"mesh": {"levels": ["coarse", "finer"]}}},
            "a level of mesh",
        ),
        ({"fidelity": FINE, "monotone": {"y": {"a": "rising"}}}, "cannot be combined"),
    ],
)
def test_a_config_that_cannot_work_is_refused(keys, cause):
    with pytest.raises(TundishError, match=cause):
        designed(**keys)


@pytest.mark.parametrize(
    ("change", "keys", "cause"),
    [
        (lambda table: table[:-5], {}, "3 settings of the best level"),
        (lambda table: table, {"best": "finest"}, "no run with a result is at the best level, finest"),
        (lambda table: table, {"cost": {"rough": 1, "fine": 5}}, "coarse has no `cost`"),
        (lambda table: table.assign(y=np.where(table["y"] > 8, "pass", "fail")), {}, "y is an outcome"),
    ],
)
def test_a_table_that_cannot_work_is_refused(change, keys, cause):
    with pytest.raises(TundishError, match=cause):
        tundish.fit(change(CURRIN.table(1)), ["y"], fidelity=FINE | keys)


def plate(fine, seed=5):
    def stress(runs):
        return 100 * (2 + np.sin(3 * runs["r"])) / runs["t"]

    coarse = pd.DataFrame(np.random.default_rng(seed).uniform(1, 3, (30, 2)), columns=["r", "t"])
    fine = coarse[:8] if fine is None else pd.DataFrame(fine, columns=["r", "t"])
    return pd.concat(
        [
            coarse.assign(mesh="coarse", y=0.8 * stress(coarse) + 3 * coarse["r"]),
            fine.assign(mesh="fine", y=stress(fine)),
        ],
        ignore_index=True,
    )


def test_fine_runs_in_a_corner_vouch_for_no_more_and_the_next_ones_leave_it():
    fitted = tundish.fit(plate(np.random.default_rng(0).uniform(1, 1.6, (8, 2))), ["y"], fidelity=FINE)
    assert fitted.predict({"r": [1.3, 1.9], "t": [1.3, 1.3]})["extrapolating"].tolist() == [False, True]
    first = fitted.next_runs[:4]
    assert (first["mesh"] == "fine").all() and (first[["r", "t"]].max(axis=1) > 2).all()


def test_a_category_without_a_fine_run_is_flagged_and_a_design_leaves_none():
    table = plate(None).assign(tool=[*"abc" * 10, *"ab" * 4])
    found = tundish.fit(table, ["y"], fidelity=FINE).predict({"r": [2, 2], "t": [2, 2], "tool": ["a", "c"]})
    assert found["extrapolating"].tolist() == [False, True]
    factors = SQUARE | {"tool": {"levels": [*"abcdefgh"]}, "mesh": {"levels": ["coarse", "fine"]}}
    assert (
        plan_design(designed(factors=factors, fidelity=FINE)).query("mesh == 'fine'")["tool"].nunique() == 8
    )


def test_runs_that_wait_are_not_proposed_again_at_any_level():
    first = tundish.fit(table := plate(None), ["y"], fidelity=FINE).next_runs
    again = tundish.fit(pd.concat([table, first], ignore_index=True), ["y"], fidelity=FINE).next_runs
    assert first["mesh"].nunique() == 2 and first.merge(again).empty


def test_a_levels_name_is_read_as_it_is_typed():
    table = plate(None)
    assert len(tundish.fit(table, ["y"], fidelity=FINE | {"best": "Fine"}).model.domain.anchors) == 8
    assert tundish.fit(
        table.assign(mesh=table["mesh"] == "fine"), ["y"], fidelity=FINE | {"best": True}
    ).model.best_level == ("mesh", "True")
    with pytest.raises(TundishError, match="only one run is at fien"):
        tundish.fit(table.assign(mesh=table["mesh"].mask(table.index == 31, "fien")), ["y"], fidelity=FINE)
    with pytest.raises(TundishError, match="coarse has no `cost`"):
        tundish.fit(table, ["y"], fidelity=FINE | {"cost": {"fine": 60}})
