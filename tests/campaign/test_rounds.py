"""What a round proposes and says, on truths that are known."""

from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from scipy.spatial.distance import cdist, pdist

import tundish
from laboratories import ANNEALING, COATING, Laboratory, of_grid, with_noise
from tundish.campaign.worlds import Possible
from tundish.fitting.latent import Observed, number_members
from tundish.model.scaling import plain_and_log_encodings

CASES = Path(__file__).parent / "cases"
SQUARE = {"a": {"range": [0, 1]}, "b": {"range": [0, 1]}}
PEAK = Laboratory(
    SQUARE, lambda r: {"y": 10 - 20 * (r["a"] - 0.7) ** 2 - 20 * (r["b"] - 0.3) ** 2}, with_noise(0.05)
)


def case(name):
    (keys,) = yaml.safe_load((CASES / name / "config.yaml").read_text())["studies"].values()
    return pd.read_csv(CASES / name / keys.pop("table")), keys


def scaled(runs, sheet, names):
    return runs[names].to_numpy(float) / np.ptp(sheet[names].to_numpy(float), axis=0)


def started(lab, rows, seed=0):
    return lab.filled(lab.at_random(rows, random := np.random.default_rng(seed)), random)


def test_the_worlds_have_the_mean_and_the_covariance_of_their_process(monkeypatch):
    monkeypatch.setattr("tundish.common.tuned.WORLD_DOUBT", 1.0)
    random = np.random.default_rng(0)
    x, asked = random.random((12, 2)), random.random((6, 2))
    y = np.sin(5 * x[:, 0]) + x[:, 1] - 2 + random.normal(0, 0.1, 12)
    (member,) = number_members(Observed(x, y, np.zeros(12)), plain_and_log_encodings(x, [0, 0]), 1, random)
    draws = member.output.scaled(np.hstack([Possible([member], False, (), random)(asked) for _ in range(30)]))
    features, sizes = member.features, member.sizes
    cross = sizes.between(own := member.encoding(asked), features)
    weights = np.linalg.solve(sizes.between(features, features) + sizes.noise**2 * np.eye(12), cross.T).T
    expected = sizes.between(own, own) - weights @ cross.T
    assert draws.mean(axis=1) == pytest.approx(weights @ member.output.scaled(y), abs=1e-6)
    assert np.cov(draws) == pytest.approx(expected, abs=0.15 * expected.max())


def test_a_batch_is_spread_out_within_its_limits():
    sheet, keys = case("batch_collapses")
    runs = tundish.next_round(sheet, **keys).runs
    assert len(runs) == 8 and pdist(scaled(runs, sheet, keys["inputs"])).min() >= 0.1
    assert (runs["a"] + runs["b"] <= 7 + 1e-9).all()


def test_runs_under_way_are_allowed_for():
    sheet, keys = case("pending_runs")
    done, names = sheet.dropna(), keys["inputs"]
    first = tundish.next_round(done, **keys)
    second = tundish.next_round(first.sheet, runs=4, **keys)
    assert cdist(scaled(first.runs, done, names), scaled(second.runs, done, names)).min() >= 0.1
    assert "4 under way" in second.summary and second.runs["round"].tolist() == [3] * 4
    waiting = tundish.next_round(first.sheet, **keys)
    assert waiting.runs.empty and "Round 2 has no result yet" in waiting.summary
    proposed = tundish.fit(sheet, **keys).next_runs
    assert (
        cdist(scaled(proposed, done, names), scaled(sheet[sheet["strength"].isna()], done, names)).min()
        >= 0.1
    )


def test_a_limit_may_name_a_level():
    sheet, keys = case("excluded_combination")
    sheet["yield"] += 40 * (sheet["solvent"] == "ethanol")
    runs = tundish.next_round(sheet, **keys).runs
    assert runs.loc[0, ["solvent", "temp"]].tolist() == ["ethanol", 60]
    assert (
        runs.query("solvent == 'ethanol'")["temp"].max() <= 75 and (runs["a"] + runs["b"] <= 0.6 + 1e-9).all()
    )
    assert set(runs["temp"]) <= {40, 60, 80, 100}


@pytest.mark.exhaustive
def test_annealing_ends_near_the_best_and_within_the_limits():
    ends, cracked = [], []
    for seed in range(8):
        start = tundish.next_round(runs=12, seed=seed, **ANNEALING.keys).sheet
        *_, last = ANNEALING.rounds(start, 4, 24, seed)
        ends.append(ANNEALING.value(last.best)[0])
        cracked += list(last.sheet["cracked"][12:] == "fail")
    assert np.isfinite(ends).sum() >= 6 and np.nanmedian(ends) > 0.975 * 837 and np.mean(cracked) < 0.4


def test_an_unlucky_sheet_still_has_an_optimum_that_holds():
    sheet, keys = case("annealing")
    optimum = tundish.fit(sheet, validation={"leave_one_out_up_to": 8, "folds": 3}, **keys).optimum
    assert ANNEALING.value(optimum)[0] > 780 and optimum["verdict"].tolist() == ["uncertain"]


def test_a_smooth_peak_is_found_from_one_run_and_then_it_says_stop():
    rounds = [*PEAK.rounds(PEAK.at_random(1, np.random.default_rng(0)), 3, 22, 0)]
    assert rounds[0].go_on and not rounds[-1].go_on and PEAK.value(rounds[-1].best)[0] > 9.85
    assert rounds[-1].gain.at_most < 0.3 and "You can stop" in rounds[-1].summary


def test_levels_and_ranges_that_were_never_tried_are_proposed():
    sheet = started(COATING, 40).query("binder != 'urethane' and cure < 150")
    runs = tundish.next_round(sheet, runs=8, **COATING.keys).runs
    assert runs["cure"].max() > 165 and runs["why"].str.contains("first run with binder urethane").sum() == 1
    assert "urethane" in set(tundish.fit(sheet, **COATING.keys).next_runs["binder"])


def test_runs_keep_away_from_where_others_failed():
    rising = Laboratory(SQUARE, lambda r: {"y": r["a"] + 0.2 * r["b"]}, with_noise(0.01))
    sheet = started(rising, 30)
    sheet.loc[sheet["a"] > 0.6, "y"] = "failed"
    runs = tundish.next_round(sheet, **rising.keys).runs
    assert runs["a"].max() < 0.72 and runs["a"][0] > 0.45


@pytest.mark.parametrize("aims", [{}, {"optimise": {"objectives": {"y": "maximise"}}}])
def test_a_long_round_does_not_go_on_into_the_runs_that_fail(aims):
    beyond = []
    for random in map(np.random.default_rng, range(3)):
        sheet = pd.DataFrame(random.random((30, 2)).round(3), columns=["a", "b"])
        sheet["y"] = (sheet["a"] + 0.7 * sheet["b"]).astype(object).where(sheet.sum(axis=1) < 1.2, "failed")
        fitted = tundish.fit(sheet, ["y"], validation={"folds": 3, "leave_one_out_up_to": 0}, **aims)
        beyond += [*(fitted.next_runs["a"] + fitted.next_runs["b"] - 1.2)]
        assert f"{(sheet['y'] == 'failed').sum()} runs failed." in fitted.summary
    assert np.mean(np.greater(beyond, 0)) < (0.3 if aims else 0.05) and max(beyond) < 0.2


def test_failed_levels_are_named_and_no_wider_range_is_advised_into_them():
    sheet = pd.DataFrame(product(np.arange(1.0, 6), np.arange(1.0, 4), "ABC"), columns=["a", "b", "die"])
    y = sheet["a"] + sheet["b"] / 2 + (sheet["die"] == "B")
    sheet["y"] = y.astype(object).where((sheet["a"] < 5) & (sheet["die"] != "C"), "failed")
    summary = tundish.fit(sheet, ["y"], optimise={"objectives": {"y": "maximise"}}).summary
    assert "No run with die = C gave a result." in summary
    assert "b is at its highest" in summary and "a is at its highest" not in summary


def test_several_objectives_spread_along_their_trade_off():
    both = Laboratory(
        SQUARE, lambda r: {"y": r["a"] - r["b"], "z": 1 - r["a"] ** 2 - r["b"]}, with_noise(0.01)
    )
    aims = {"optimise": {"objectives": {"y": "maximise", "z": "maximise"}}}
    found = tundish.next_round(started(both, 12), runs=5, **both.keys | aims)
    assert found.runs["b"].max() < 0.05 and np.ptp(found.runs["a"]) > 0.5 and 1 < len(found.best) <= 3


@pytest.mark.parametrize("rows", [0, 14])
@pytest.mark.parametrize("aimed", [True, False])
def test_a_round_shares_the_inputs_that_it_must(rows, aimed):
    keys = PEAK.keys | {"propose": {"same": ["a"]}} | ({} if aimed else {"optimise": None})
    runs = tundish.next_round(started(PEAK, rows) if rows else None, runs=4, **keys).runs
    assert runs["a"].nunique() == 1 and runs["b"].nunique() == 4
    assert not (rows and aimed) or runs["a"][0] == pytest.approx(0.7, abs=0.1)


def test_each_case_gets_its_runs_and_its_best():
    keys = PEAK.keys | {"optimise": PEAK.keys["optimise"] | {"for_each": {"b": [0.2, 0.9]}}}
    *_, last = PEAK.rounds(started(PEAK, 10), 4, 18, 0, **keys)
    assert last.best["b"].tolist() == [0.2, 0.9] and last.best["a"].tolist() == pytest.approx(
        [0.7] * 2, abs=0.12
    )


def test_a_probability_keeps_runs_back_from_the_limit():
    lab = Laboratory(
        SQUARE, lambda r: {"y": r["a"] + r["b"] / 10, "z": r["a"] + 1}, with_noise(0.002), {"z": 1.7}
    )
    keys = lab.keys | {"scatter": {"a": {"normal": 0.05}}}
    keys["optimise"]["limits"]["z"]["probability"] = 0.99
    assert tundish.next_round(started(lab, 16), **keys).runs["a"][0] == pytest.approx(
        0.7 - 2.33 * 0.05, abs=0.025
    )


def test_a_grid_is_run_once_and_then_is_exhausted():
    grid = pd.MultiIndex.from_product([["p", "q", "r"], [1, 2, 4]], names=["kind", "dose"]).to_frame(
        index=False
    )
    lab = of_grid(grid.assign(y=[3.0, 1, 4, 1, 5, 9, 2, 6, 5]))
    *_, last = lab.rounds(grid[:2], 4, 20, 0)
    assert len(last.sheet) == 9 == len(last.sheet[["kind", "dose"]].drop_duplicates())
    assert not last.go_on and last.best["y"].tolist() == [9]


def test_the_first_runs_keep_limits_on_the_inputs():
    aims = {"objectives": {"y": "maximise"}, "expressions": {"sum": "a + b"}, "limits": {"sum": {"max": 0.5}}}
    for runs in (None, 6):
        first = tundish.next_round(runs=runs, **PEAK.keys | {"optimise": aims}).runs
        assert (first["a"] + first["b"] <= 0.5 + 1e-9).all() and len(first) >= 6


def test_a_limit_that_nothing_meets_is_said():
    lab = Laboratory(SQUARE, lambda r: {"y": r["a"], "z": 5 + r["b"]}, with_noise(0.01), {"z": 2})
    found = tundish.next_round(started(lab, 16), **lab.keys)
    assert found.best.empty and found.gain is None and not found.go_on and "widen" in found.summary


def test_a_response_without_results_holds_up_nothing():
    lab = Laboratory(SQUARE, lambda r: PEAK.truth(r) | {"z": r["a"]}, with_noise(0.05), {"z": 2})
    found = tundish.next_round(started(lab, 14).assign(z=None), **lab.keys)
    assert "no result of z yet" in found.summary and PEAK.value(found.runs)[0] > 9.5


@pytest.mark.parametrize(
    ("words", "limit", "message"),
    [
        (("pass", "fail"), {"min": 0.9}, "chance_of: {result: pass}"),
        (("matt", "glossy"), {"max": 0.1}, "the chance of 'glossy' or of 'matt'"),
        (("pass", "fail"), {"max": 20}, "from 0 to 1"),
    ],
)
def test_a_limit_on_a_chance_must_be_clear(words, limit, message):
    sheet = started(PEAK, 12)
    sheet["result"] = np.where(sheet["a"] < 0.5, *words)
    keys = PEAK.keys | {"responses": ["y", "result"]}
    keys["optimise"]["limits"] = {"result": limit}
    with pytest.raises(tundish.TundishError, match=message):
        tundish.next_round(sheet, **keys)
    if "min" in limit:
        assert tundish.next_round(sheet, chance_of={"result": "pass"}, **keys).best["result"].item() == "pass"


def test_the_best_run_goes_by_the_name_that_the_sheet_shows():
    sheet = started(PEAK, 10).assign(run=[f"H{20 - k}" for k in range(9)] + [None])
    sheet.loc[3, "y"] = 11
    assert "is run H17 (" in tundish.next_round(sheet, runs=0, **PEAK.keys).summary
    sheet.loc[9, "y"] = 12
    assert "is the run in row 9 (" in tundish.next_round(sheet, runs=0, **PEAK.keys).summary


def test_runs_that_all_fail_fill_the_gaps_until_they_meet_a_window():
    keys = PEAK.keys | {"responses": ["y", "c"]}
    keys["optimise"] = keys["optimise"] | {"limits": {"c": {"max": 0.2}}}
    needed = []
    for seed in range(8):
        centre = np.random.default_rng(seed).uniform(0.15, 0.85, 2)
        sheet = tundish.next_round(runs=4, seed=seed, **keys).sheet
        while not (passes := (abs(sheet[["a", "b"]] - centre) < 0.15).all(axis=1)).any():
            found = tundish.next_round(sheet.assign(y=sheet["a"], c="fail"), seed=seed, **keys)
            assert found.go_on and "all alike" in found.summary
            sheet = found.sheet
        needed.append(len(passes))
    assert max(needed) <= 24  # random runs miss one such window in ten


def test_like_results_stop_a_campaign_only_after_many_runs():
    found = [tundish.next_round(started(PEAK, rows).assign(y=0), **PEAK.keys) for rows in (1, 25, 50)]
    assert [each.go_on for each in found] == [True, True, False] and "as large as 9%" in found[1].summary
    assert [each.gain for each in found] == [None] * 3 and len(found[0].best) == 1


def test_at_the_end_only_the_best_run_is_repeated_and_only_once():
    *_, last = PEAK.rounds(started(PEAK, 12), 4, 24, 0)
    end = tundish.next_round(last.sheet, **PEAK.keys)
    assert not end.go_on and end.runs[["a", "b"]].values.tolist() == end.best[["a", "b"]].values.tolist()
    assert tundish.next_round(end.sheet.fillna({"y": end.best["y"].item()}), **PEAK.keys).runs.empty
    assert "1 run failed" in tundish.next_round(end.sheet.fillna({"y": "failed"}), **PEAK.keys).summary


@pytest.mark.parametrize(("name", "factor"), [("temp", 10), ("temp", 0.1), ("y", 10), ("y", 0.1)])
def test_a_slipped_decimal_mark_is_named(name, factor):
    sheet = pd.DataFrame({"temp": np.linspace(700, 900, 9), "y": np.linspace(650, 800, 9)})
    keys = PEAK.keys | {"factors": {"temp": {"range": [700, 900]}}}
    sheet.loc[4, name] *= factor
    with pytest.raises(tundish.TundishError, match=f"row 4, column '{name}'.*decimal mark"):
        tundish.next_round(sheet, **keys)
    assert len(tundish.next_round(sheet, confirmed={name: [sheet.loc[4, name]]}, **keys).runs)


def test_runs_that_are_passed_over_or_still_open_are_named():
    sheet = started(PEAK, 10).assign(run=range(1, 11))
    sheet.loc[2, ["a", "y"]], sheet.loc[5, "y"] = [1.5, 12], "n/a"
    summary = tundish.next_round(sheet, **PEAK.keys).summary
    assert "never named as the best: run 3." in summary and "row 5. If none will come" in summary


def test_the_first_runs_are_chosen_from_the_listed_values():
    aims = PEAK.keys["optimise"] | {"choose_from": {"a": [0.25, 0.6]}}
    runs = tundish.next_round(**PEAK.keys | {"optimise": aims}).runs
    assert len(runs) == 9 and set(runs["a"]) == {0.25, 0.6}
