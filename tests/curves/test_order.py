"""A curve keeps its order, whether it comes from a table, a function or a solver's file."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tundish.config.studies import load_config
from tundish.data.features import Feature
from tundish.data.ingest.build import build_dataset
from tundish.data.traces import refuse_turning, save_traces, trace_of
from tundish.errors import TundishError
from tundish.runs.functions.batch import simulate_curves
from tundish.runs.functions.finding import load_model

K = np.linspace(1, 2, 8)
COOLING = np.linspace(800, 20, 40)
UP = np.linspace(0, 2, 21)


def study_of(**keys):
    return load_config({"studies": {"s": keys}}).studies["s"]


def long_form(run, along="T"):
    return pd.concat(pd.DataFrame(dict(zip((along, "s"), run(k), strict=True))).assign(k=k) for k in K)


def from_rows(table, responses, along="T", **keys):
    table.to_csv("runs.csv", index=False)
    return build_dataset(study_of(table="runs.csv", inputs=["k"], responses=responses, along=along, **keys))


def from_table(run, responses, **keys):
    return from_rows(long_form(run), responses, **keys)


def from_solver(run, responses, **keys):
    for number, k in enumerate(K):
        Path(f"r{number}").mkdir(exist_ok=True)
        pd.DataFrame(dict(zip("Ts", run(k), strict=True))).to_csv(f"r{number}/out.csv", index=False)
    pd.DataFrame({"k": K, "folder": [f"r{n}" for n in range(len(K))]}).to_csv("runs.csv", index=False)
    solver = {"folders": "folder", "responses": {"s": {"file": "out.csv", "quantity": "s", "along": "T"}}}
    return build_dataset(study_of(table="runs.csv", inputs=["k"], responses=responses, solver=solver, **keys))


def from_function(run, responses, **keys):
    given = {float(k): np.array(run(k)).tolist() for k in K}
    Path("model.py").write_text(f"def run(k):\n    return dict(zip('Ts', {given}[k]))\n")
    simulator = {"function": "model.py:run", "along": "T"}
    study = study_of(factors={"k": {"range": [1, 2]}}, responses=responses, simulator=simulator, **keys)
    runs = pd.DataFrame({"run": [str(n + 1) for n in range(len(K))], "k": K})
    model = load_model(study.simulator, ["k"], study.responses, [], study.curves)
    save_traces("curves.npz", simulate_curves(model, runs, {}, study.curves))
    runs.assign(array=1).to_csv("design.csv", index=False)
    runs.assign(unused=0).to_csv("results.csv", index=False)
    return build_dataset(study, "design.csv", "results.csv", curves="curves.npz")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(params=[from_table, from_solver, from_function])
def source(request):
    return request.param


def cooling(k):
    return COOLING, k * (800 - COOLING)


def loop(k):
    return np.r_[UP, UP[-2:10:-1]], k * np.r_[UP, 2 - 0.22 * np.arange(1, 10)]


def test_features_follow_a_falling_axis(source):
    data = source(cooling, ["s", "last(s)", "when(s >= 100)", "mean(s)", "s(410)"])
    assert data.y == pytest.approx(np.c_[780 * K, 800 - 100 / K, 390 * K, 390 * K])
    assert data.curves[0].traces[0].at.tolist() == COOLING[::-1].tolist()
    assert any("T falls in every run" in note for note in data.notes)


def test_a_feature_needs_no_curve_listed_beside_it(source):
    assert source(cooling, ["last(s)"]).response("last(s)") == pytest.approx(780 * K)
    assert source(cooling, ["s(20)"]).response("s(20)") == pytest.approx(780 * K)


def test_a_feature_that_never_varies_is_listed_and_not_modelled(source):
    data = source(cooling, ["s", "last(s)", "when(s <= 100)", "when(s >= 9000)"])
    assert data.response_names == ["last(s)"]
    assert data.frame().iloc[0, -2:].tolist() == ["800", "<20"]
    with pytest.raises(TundishError, match="<20 in every run, since s never reaches 9000"):
        source(cooling, ["s"], optimise={"objectives": {"when(s >= 9000)": "maximise"}})


def test_runs_may_go_in_different_directions(source):
    data = source(lambda k: (at := COOLING[:: 1 if k < 1.5 else -1], k * at), ["last(s)"])
    assert data.response("last(s)") == pytest.approx(K * np.where(K < 1.5, 20, 800))


def test_a_falling_run_that_ends_sooner_cannot_tell(source):
    def run(k):
        return tuple(part[: 20 if k == 1 else 40] for part in cooling(k))

    with pytest.raises(TundishError, match=r"ends too soon to tell when\(s >= 900\)"):
        source(run, ["when(s >= 900)"])


def test_a_loop_is_refused_at_its_turn(source):
    with pytest.raises(TundishError, match="T turns back after 2,"):
        source(loop, ["s"])


def test_a_small_true_reversal_is_refused(source):
    at = np.r_[np.linspace(0, 1, 200), 1 - 0.001 * np.arange(1, 7), np.linspace(1, 2, 200)]
    with pytest.raises(TundishError, match="turns back after 1,"):
        source(lambda k: (at, k * (at - 100 * (np.maximum.accumulate(at) - at))), ["s"])


def test_a_return_by_a_decade_on_a_logarithmic_sweep_is_a_turn(source):
    at = np.r_[np.logspace(3, -1, 21), np.logspace(-0.8, 0, 5)]
    with pytest.raises(TundishError, match=r"turns back after 0\.1,"):
        source(lambda k: (at, k * np.arange(26.0)), ["s"])


def test_jitter_at_the_start_is_no_turn(source):
    at = np.r_[30.0028, 29.9982, 29.9995, 30.0004, 29.9907, 30.0008, np.linspace(31, 500, 60)]
    data = source(lambda k: (at, 10 / (1 + np.exp((at - 300 * k**0.2) / 18))), ["s", "when(s <= 5)"])
    assert data.y[:, 0] == pytest.approx(300 * K**0.2, abs=0.1)


@pytest.mark.parametrize("noise", [0, 0.3])
def test_a_hold_inside_a_ramp_keeps_both_of_its_ends(source, noise):
    at = np.r_[np.linspace(20, 290, 28), np.full(60, 300), np.linspace(310, 600, 30)]
    at[28:88] += noise * np.random.default_rng(0).normal(size=60)
    lost = np.r_[np.zeros(28), np.linspace(0, 1, 60), np.ones(30)]
    data = source(lambda k: (at, 10 * k - k * lost), ["s(295)", "s(305)"])
    assert data.y == pytest.approx(np.c_[10 * K, 9 * K], rel=1e-3)


@pytest.mark.parametrize("seed", range(20))
def test_a_noisy_axis_gives_the_true_curve(seed):
    random, sign = np.random.default_rng(seed), (-1) ** seed
    true = sign * np.linspace(0, 100, int(10 ** random.uniform(2, 4)))
    at = true + random.normal(0, noise := random.uniform(0.01, 0.5), len(true))
    refuse_turning(at, "T")
    trace = trace_of(at, np.sin(true / 20))
    assert (sign * np.diff(trace.at) > 0).all()
    assert trace.values == pytest.approx(np.sin(trace.at / 20), abs=noise / 4)
    with pytest.raises(TundishError, match="turns back"):
        refuse_turning(np.r_[at, at[: -len(at) // 10 : -1]], "T")


@pytest.mark.parametrize("seed", range(10))
def test_repeated_noisy_readings_give_their_mean(seed):
    random = np.random.default_rng(seed)
    for counts in (random.integers(2, 5, 12), np.where(np.arange(60) % 20, 1, 3)):
        at = np.arange(len(counts)).repeat(counts)
        values = np.sqrt(at + 9) + random.normal(0, 0.03, len(at))
        assert trace_of(at, values).values == pytest.approx(pd.Series(values).groupby(at).mean().to_numpy())


@pytest.mark.parametrize(
    ("at", "values", "kept"),
    [
        ([0, 1, 2, 2, 3, 4], [0, 1, 2.1, 1.9, 3, 4], [0, 1, 2, 3, 4]),
        ([0, 1, 2, 2, 3, 4], [0, 1, 2, 2.2, 3.2, 4.2], None),  # a small jump that lasts
        ([0, 1, 2, 2, 3, 4], [0, 0, 0, 100, 30, 10], None),  # a shock that dies away
        ([0, 0, 1, 2], [20, 800, 500, 400], None),
        ([0, 1, 1, 2, 2, 3, 3, 4], [0, 0, 1, 1, 2, 2, 3, 3], None),
        ([0, 1, 1, 1, 1, 2], [0, 1, 4, 9, 2, 3], [0, 1, 9, 2, 3]),
    ],
)
@pytest.mark.parametrize("sign", [1, -1])
def test_a_jump_is_told_from_scatter(at, values, kept, sign):
    trace = trace_of(sign * np.array(at, float), np.array(values, float))
    assert trace.values == pytest.approx(kept or values) and (sign * np.diff(trace.at) > 0).all()


def test_the_first_of_equal_peaks_is_the_first_in_the_runs_order():
    trace = trace_of(np.array([9, 8, 7, 6.0]), np.array([0, 5, 5, 1.0]))
    assert Feature("s", "argmax").of(trace, 6) == 8


def peaked(k):
    at = np.arange(0, 200.0, 5)
    return at, k * at * np.exp(-at / 40)


@pytest.mark.parametrize(
    "changed",
    [
        *(lambda table, seed=seed: table.sample(frac=1, random_state=seed) for seed in range(5)),
        lambda table: table.sort_values(["k", "s"]),
        lambda table: table.sort_values("T", key=lambda at: at.astype(str), kind="stable"),
        lambda table: table.iloc[np.r_[:9, 10, 9, 11 : len(table)]],
        lambda table: pd.concat([table[table["T"] != 50], table[table["T"] == 50]]),
        lambda table: pd.concat([table[table["T"] >= 100], table[table["T"] < 100]]),
    ],
)
def test_rows_in_another_order_are_no_loop(changed):
    data = from_rows(changed(long_form(peaked)), ["s", "last(s)"])
    for k, last, trace in zip(data.x[:, 0], data.y[:, 0], data.curves[0].traces, strict=True):
        assert np.array(trace) == pytest.approx(np.array(peaked(k))) and last == pytest.approx(
            peaked(k)[1][-1]
        )


@pytest.mark.parametrize("seed", range(10))
def test_short_shuffled_runs_all_rise(seed):
    table = long_form(lambda k: (UP[:4], k * UP[:4] ** 2)).sample(frac=1, random_state=seed)
    data = from_rows(table, ["last(s)"])
    assert data.y == pytest.approx(0.09 * data.x)


@pytest.mark.parametrize(
    "run",
    [
        lambda k: (np.r_[UP, UP[-2::-1]], k * np.r_[UP, UP[-2::-1] - 0.01]),  # thin, and on the same stations
        lambda k: (np.r_[UP, 1.55], k * np.r_[UP, 0]),  # unloaded in one step
        lambda k: (2 * np.sin(t := np.linspace(0, 6 * np.pi, 61)), k * np.sin(t + 0.3)),
        lambda k: loop(k) if k == 2 else (UP, k * UP),
    ],
)
def test_other_loops_in_a_table(run):
    with pytest.raises(TundishError, match=r"runs.csv, row \d+: T turns back after 2,"):
        from_table(run, ["s"])


@pytest.mark.parametrize("digits", [2, 6])
@pytest.mark.parametrize("cycles", [0.3, 1, 8])
def test_a_loop_on_a_noisy_axis_is_no_shuffle(digits, cycles):
    t, random = np.linspace(0, 2 * np.pi * cycles, 3000), np.random.default_rng(0)
    with pytest.raises(TundishError, match="T turns back"):
        from_table(lambda k: (random.normal(np.sin(t), 0.003).round(digits), k * np.sin(t + 0.05)), ["s"])


def test_a_misplaced_row_in_a_noisy_falling_run_is_put_back():
    at = np.random.default_rng(0).normal(np.linspace(800, 20, 2000), 0.5)[np.r_[:700, 701:2000, 700]]
    data = from_table(lambda k: (at, k * (800 - at)), ["last(s)"])
    assert data.y[:, 0] == pytest.approx(780 * K, rel=0.005)


def test_named_branches_are_curves_of_their_own():
    table = long_form(loop).assign(branch=(["up"] * 21 + ["down"] * 9) * len(K))
    table.to_csv("runs.csv", index=False)
    data = build_dataset(study_of(table="runs.csv", inputs=["k", "branch"], responses=["s(1.6)"], along="T"))
    assert data.response("s(1.6)") == pytest.approx(np.outer(K, [1.6, 2 - 4 * 0.22]).ravel())


def test_falling_stations_in_a_wide_table():
    table = pd.DataFrame({"k": K} | {f"s_{at}": K * (800 - at) for at in (800, 600, 300, 20)})
    assert from_rows(table, ["last(s)"]).response("last(s)") == pytest.approx(780 * K)


def test_time_runs_forward_in_a_log_that_has_the_newest_row_first():
    data = from_rows(long_form(cooling, "time"), ["s", "s(410)", "max(s)", "last(s)"], "time")
    assert data.frame()["last(s)"].tolist() == ["0"] * len(K)


def test_a_rounded_axis_is_not_taken_for_repeated_runs():
    true = np.arange(0, 100, 0.3)
    data = from_table(lambda k: (true.round(), k * true), ["s", "s(50)"])
    assert data.y[:, 0] == pytest.approx(50 * K, rel=0.005) and len(data.curves[0].traces[0].at) <= 103


def ratchet(cycles):
    steps = np.arange(1, cycles + 1)[:, None]
    return (steps - [0.6, 0.3, 0, 0.35, 0.7]).ravel(), (steps * [4, 8, 10, 4, 0]).ravel()


@pytest.mark.parametrize(
    ("at", "values"),
    [
        *map(ratchet, (2, 5, 30)),
        ([0, 1, 0.2, 2, 0.6], [0, 10, 0, 17, 0]),
        ([0, 1, 0.2, 2, 0.6, 3, 1.2, 4, 1.9, 5, 2.7], [0, 10, 0, 17, 0, 22, 0, 25, 0, 27, 0]),
    ],
)
def test_cycles_of_few_points_are_no_shuffle(at, values):
    with pytest.raises(TundishError, match="T turns back"):
        from_table(lambda k: (at, k * np.array(values)), ["last(s)"])


def test_cycles_of_different_lengths_are_no_shuffle():
    with pytest.raises(TundishError, match="T turns back"):
        from_table(lambda k: (np.array(ratchet(int(4 * k))).T * [1, k]).T, ["last(s)"])


def test_sorting_is_mentioned():
    assert not any("sorted" in note for note in from_table(peaked, ["s"]).notes)
    data = from_rows(long_form(peaked).sample(frac=1, random_state=0), ["s"])
    assert any("8 runs were out of order" in note and "by rising T" in note for note in data.notes)


@pytest.mark.parametrize("read", [from_solver, from_function])
def test_points_in_no_order_get_a_hint(read):
    with pytest.raises(TundishError, match="only out of order, sort them by T"):
        read(lambda k: (at := np.random.default_rng(0).permutation(UP), k * at), ["s"])


def test_a_loop_that_was_sorted_is_refused():
    at, gap = np.r_[UP, UP[-2::-1]], np.r_[0 * UP, (UP * (2 - UP))[-2::-1]]
    table = long_form(lambda k: (at, k * (at + gap))).sort_values(["k", "T"], kind="stable")
    with pytest.raises(TundishError, match="a loop that was sorted"):
        from_rows(table.assign(run=table["k"].rank(method="dense")), ["s"])


@pytest.mark.parametrize("seed", range(4))
def test_a_crossing_during_a_last_noisy_hold_is_no_bound(seed):
    random = np.random.default_rng(seed)
    at = np.r_[np.linspace(20, 1200, 60), np.full(600, 1200)]
    shape = np.r_[np.linspace(0, 1, 60) ** 4, 5 - 4 * np.exp(-np.arange(600) / 200)]
    data = from_table(lambda k: (random.normal(at, 1.5), random.normal(k * shape, 0.01)), ["when(s >= 4.5)"])
    assert data.written(data.frame())["when(s >= 4.5)"].astype(float).tolist() == pytest.approx(
        [1200] * 8, abs=4
    )


def test_the_spring_back_after_a_fracture_is_left_out():
    at = np.linspace(0, 0.2, 100)
    data = from_table(
        lambda k: (np.r_[at, 0.2 - k**4 * np.r_[1e-4, 2e-4]], np.r_[k * at, 0.02, 0]), ["last(s)"]
    )
    assert data.y[:, 0] == pytest.approx(0.2 * K)
    assert any("springs back" in note and "8 runs, first at runs.csv, row 102" in note for note in data.notes)


def test_a_rare_step_back_within_the_noise_of_the_axis_is_no_turn(source):
    time, random = np.arange(101.0), np.random.default_rng(0)
    data = source(lambda k: (random.normal(900 - 8 * time, 3), k * time), ["s(500)"])
    assert data.y[:, 0] == pytest.approx(50 * K, rel=0.02)


def test_whole_second_stamps_are_not_taken_for_repeated_runs():
    true = np.arange(150) / 5
    data = from_table(lambda k: (np.floor(true), k * true), ["s(10)"])
    assert data.y[:, 0] == pytest.approx(10.4 * K)


def test_a_second_step_on_the_same_stations_is_no_repeated_run():
    with pytest.raises(TundishError, match="row 23: T starts again"):
        from_table(lambda k: (np.r_[UP, UP], k * np.r_[UP, 2 * np.exp(-UP)]), ["s"])


def test_a_feature_is_named_as_what_needs_more_runs():
    with pytest.raises(TundishError, match=r"minimum is 8 for a single number, such as max\(s\)"):
        from_rows(long_form(peaked)[:200], ["s", "max(s)"])
