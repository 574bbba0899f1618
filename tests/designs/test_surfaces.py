"""Response-surface designs, centre points, replicates and the run sheet."""

import numpy as np
import pandas as pd
import pytest

from experiments import study_of
from tundish.common.files import write_csv
from tundish.data.ingest.build import build_dataset
from tundish.data.ingest.handed_out import HandedOut
from tundish.doe.classical.analysis import analyses_of
from tundish.doe.plan import describe_design, design_warnings, plan_design
from tundish.doe.run_sheet import RUN_SHEET
from tundish.errors import TundishError

COMPOSITE, BOX = {"method": "central_composite"}, {"method": "box_behnken"}


def planned(count, design, more=None, **keys):
    factors = {name: {"range": [10, 30]} for name in "abcdefghij"[:count]} | (more or {})
    return study_of(factors=factors, design=design, responses=["y"], table="results.csv", **keys)


@pytest.mark.parametrize(
    ("count", "design", "runs", "title"),
    [
        (2, COMPOSITE, 13, "central composite design in 2 factors, with 5 centre points"),
        (3, COMPOSITE | {"axial": "faces", "centre_points": 3}, 17, "face-centred central composite"),
        (5, COMPOSITE | {"centre_points": 6}, 32, "central composite design in 5"),
        (3, BOX | {"centre_points": 3}, 15, "Box-Behnken design in 3 factors"),
        (6, BOX | {"runs_per_setting": 2}, 101, "Box-Behnken design in 6 factors"),
        (4, {"array": "L8", "centre_points": 3}, 11, "2^(4-1) fractional factorial, with 3 centre points"),
        (4, {"runs_per_setting": 3}, 27, "L9(3^4) orthogonal array, with each run made 3 times"),
    ],
)
def test_a_run_sheet_is_filled_in_and_read_back_as_its_design(
    tmp_path, monkeypatch, count, design, runs, title
):
    monkeypatch.chdir(tmp_path)
    study = planned(count, design)
    write_csv("design.csv", plan := plan_design(study))
    assert len(plan) == runs and f"{runs} runs" in describe_design(study) and not design_warnings(study, plan)
    assert set(plan[study.inputs].min()) == {10} and set(plan[study.inputs].max()) == {30}
    with pytest.raises(TundishError, match="Waiting for results.csv.*run_sheet.csv"):
        build_dataset(study, "design.csv", handed_out=HandedOut(study, "design.csv"))
    sheet = pd.read_csv(RUN_SHEET, dtype={"run": str})
    assert sorted(sheet["run"]) == sorted(plan["run"]) and list(sheet["run"]) != list(plan["run"])
    sheet.assign(y=sheet["a"] + np.random.default_rng(0).normal(size=runs)).to_csv("results.csv", index=False)
    data = build_dataset(study, "design.csv")
    assert data.frame().set_index("run")["b"].to_dict() == plan.set_index("run")["b"].to_dict()
    (analysis,) = analyses_of(study, data)
    assert title in analysis.experiment.pattern.title
    assert (analysis.stationary is not None) == ("method" in design)


@pytest.mark.parametrize("count", [2, 3, 4, 6])
def test_a_composite_design_is_rotatable(count):
    z = plan_design(planned(count, COMPOSITE))[["a", "b"]].to_numpy() - 20
    assert np.sum(z[:, 0] ** 4) == pytest.approx(3 * np.sum(z[:, 0] ** 2 * z[:, 1] ** 2), rel=0.003)


def test_categories_repeat_the_design_and_a_log_scale_has_a_geometric_centre():
    more = {
        "tool": {"levels": ["p", "q"]},
        "load": {"range": [1, 100], "scale": "log"},
        "ribs": {"levels": [1, 2, 5]},
    }
    plan = plan_design(planned(1, BOX | {"centre_points": 1}, more))
    assert len(plan) == 26 and set(plan["load"]) == {1, 10, 100} and set(plan["ribs"]) == {1, 2, 5}


def test_more_repeats_or_centre_points_move_no_run():
    few, many = (
        plan_design(planned(3, BOX | keys)) for keys in ({}, {"runs_per_setting": 2, "centre_points": 7})
    )
    assert len(few.merge(many)) == len(few)


def test_results_typed_into_the_sheet_are_never_lost(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def hand_out(**keys):
        study = planned(2, COMPOSITE | keys, replicates={"y": ["y1", "y2"]})
        write_csv("design.csv", plan_design(study))
        HandedOut(study, "design.csv").hand_out()
        return (tmp_path / RUN_SHEET).read_text()

    assert hand_out().startswith("order,run,a,b,y1,y2\n")
    (tmp_path / RUN_SHEET).write_text(typed := hand_out(centre_points=4).replace(",,\n", ",3.5,3.6\n", 2))
    assert hand_out(centre_points=4) == typed
    assert (
        "3.5" not in hand_out(runs_per_setting=2) and (tmp_path / "run_sheet.yours.csv").read_text() == typed
    )


@pytest.mark.parametrize(
    ("count", "design", "more", "message"),
    [
        (2, BOX, {}, "takes 3 to 7 numeric factors, not 2"),
        (2, COMPOSITE | {"runs": 20}, {}, "takes no `array`, `runs` or `copies`"),
        (2, COMPOSITE, {"n": {"levels": [1, 2, 3]}}, "sets 'n' at 5 levels"),
        (2, {"centre_points": 2}, {"n": {"levels": [1, 2]}}, "'n' has no middle level"),
    ],
)
def test_refusals(count, design, more, message):
    with pytest.raises(TundishError, match=message):
        planned(count, design, more)
