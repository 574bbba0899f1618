"""The report's parts on the best settings, and on what to run next."""

from itertools import groupby

import numpy as np
import pandas as pd
from moocore import hypervolume

from tundish.common.files import read_json
from tundish.common.rounding import mere_rounding
from tundish.common.spans import Span
from tundish.common.wording import counted, number, percent, series
from tundish.config.keys.questions import Target
from tundish.optimise.aims import Values, costs, limits_of
from tundish.optimise.measured import measurements
from tundish.optimise.verdicts import CONFIRMED, REFUTED, UNCERTAIN, UNCHECKED
from tundish.plots.optimum import against_simulation, best_by_case, trade_offs
from tundish.report import answer
from tundish.report.bad_news import cautions, optimum_alarms
from tundish.report.exhibits import Exhibits
from tundish.report.meanings import meaning_sentences
from tundish.report.results import Results
from tundish.report.search import add_progress, search_sentence

MOST_EXACT_OBJECTIVES = 3


def _known(values: Values) -> pd.DataFrame:
    """To be drawn, and so without bounds."""
    return pd.DataFrame(values | {name: values.known(name) for name in values.spans})


def aim_of(results: Results) -> str:
    wanted = results.wanted
    goals = []
    for goal, group in groupby(wanted.objectives, wanted.objectives.__getitem__):
        names = list(group)
        what = series([*map(results.quantity, names)])
        goals.append(
            f"bring {what} to {results.as_typed(names[0], goal.target)}"
            if isinstance(goal, Target)
            else f"{goal} {what}"
        )
    often = {
        name: f" for {percent(limit.probability, 4)} of the time"
        for name, limit in wanted.limits.items()
        if limit.probability
    }
    limits = [
        f"{results.quantity(name)} {answer.SIDES[side]} {results.as_typed(name, value)}{often.get(name, '')}"
        for name, side, value in limits_of(wanted)
    ]
    used = [name for name in wanted.expressions if name in (*wanted.objectives, *wanted.limits)]
    aim = f"The aim is to {', and to '.join(goals)}{f', with {series(limits)}' if limits else ''}."
    return " ".join([aim, *meaning_sentences(results, used)])


def optimum_sentences(results: Results) -> list[str]:
    """Without the bad news."""
    optimum, wanted = results.optimum, results.wanted
    counts = optimum["verdict"].value_counts()
    if results.study.searches:
        several = [f"The {len(optimum)} best runs are in optimum.csv."] * (len(optimum) > 1)
        return [
            *(answer.answer_sentences(results) if len(optimum) == 1 else several),
            search_sentence(results),
        ]
    if len(optimum) > 1:
        tally = series([f"{n} {'is' if n == 1 else 'are'} {verdict}" for verdict, n in counts.items()])
        checks = "No run has confirmed them" if set(counts.index) == {UNCHECKED} else f"Of these, {tally}"
        return [f"There are {len(optimum)} proposed settings in optimum.csv. {checks}."]
    if optimum.empty or REFUTED in counts:
        return []
    values, inputs = answer.values_of_optimum(results), results.data.input_names
    outcome = dict.fromkeys(name for name in (*wanted.objectives, *wanted.limits) if name not in inputs)
    basis = "simulated:" if answer.was_run(results) else "predicted:"
    check = {CONFIRMED: " A check run confirms it.", UNCHECKED: " No run has confirmed it."}
    return [
        f"The proposed optimum: {answer.listing(results, values, inputs)}"
        + f"; {basis} {answer.listing(results, values, outcome)}" * bool(outcome)
        + "."
        + check.get(optimum["verdict"].iloc[0], "")
    ]


def _add_check(optimum: pd.DataFrame, results: Results, exhibits: Exhibits) -> None:
    checker = "the simulator"
    if results.study.physics:
        checker = "the calibrated simulator, without its correction towards the data"
    for name, horizon in results.data.horizons.items():
        if (never := Span.of(optimum[f"{name}_simulated"].to_numpy(), horizon).is_open).any():
            exhibits.text(
                f"{results.label(name)} is only a bound in {never.sum()} of the {len(optimum)} check runs."
            )
            optimum = optimum.assign(**{f"{name}_simulated": optimum[f"{name}_simulated"].mask(never)})
    for response in results.data.responses:
        known = optimum.dropna(subset=f"{response.name}_simulated")
        if known.empty:
            continue
        simulated, predicted, low, high = (
            known[f"{response.name}_{suffix}"] for suffix in ("simulated", "pred", "low", "high")
        )
        gap = (predicted - simulated).abs()
        slack = mere_rounding(results.data.given(response.name).response(response.name)).min()
        inside = simulated.between(low - slack, high + slack)
        if (simulated > 0).all() or (simulated < 0).all():
            median, worst = percent((gap / simulated.abs()).median()), percent((gap / simulated.abs()).max())
        else:
            median, worst = (f"{number(size)} {response.unit}".strip() for size in (gap.median(), gap.max()))
        spread, checks = f"a median of {median}, and by {worst} at most", counted(len(known), "check")
        exhibits.text(
            f"{response.display_name} was checked against {checker}.",
            f"The prediction differs from it by {median if len(known) == 1 else spread}.",
            f"The 90% prediction interval contains the checked value in {inside.sum()} of {checks}.",
        )
    caption = "The proposals' predictions, with 90% intervals, against their simulated values."
    exhibits.figure("optimum_check", against_simulation(optimum, results.data.responses), caption)


def _add_trade_offs(proposals: pd.DataFrame, simulated: bool, results: Results, exhibits: Exhibits) -> None:
    wanted = results.wanted
    runs = _known(measurements(results.planned, wanted).values)
    objectives, basis = wanted.objectives, "simulated" if simulated else "predicted"
    if len(objectives) > 1:
        figure = trade_offs(runs, proposals, results.titles(objectives), f"Proposals, {basis}")
        exhibits.figure(
            "trade_offs",
            figure,
            "The trade-offs between the objectives: the best settings, and the study's earlier runs.",
        )
    elif wanted.for_each:
        figure = best_by_case(proposals, next(iter(objectives)), list(wanted.for_each), results.titles(runs))
        exhibits.figure("optimum", figure, "The best value in each case that can meet the limits.")
    if 1 < len(objectives) <= MOST_EXACT_OBJECTIVES and not wanted.limits:
        before, after = (costs(Values(dict(table.items()), {}), objectives) for table in (runs, proposals))
        if len(before) <= 2000 and np.isfinite(np.vstack([before, after])).all():
            volumes = [hypervolume(points, ref=before.max(axis=0)) for points in (before, after)]
            if volumes[0] > 0:
                exhibits.text(
                    f"On all objectives together, the best settings, as {basis}, score "
                    f"{volumes[1] / volumes[0]:.3f}",
                    f"times as high as the {len(before)} earlier runs. The score is the volume between a "
                    "set's",
                    "best trade-offs and the runs' worst values, so a ratio above 1 is a gain.",
                )


def add_optimum(results: Results, exhibits: Exhibits) -> None:
    unless = ", unless the verdict is uncertain" * (UNCERTAIN in results.optimum["verdict"].to_numpy())
    caution = (
        f"Each limit is met even at the unfavourable end of the 90% prediction interval{unless}. "
        * bool(results.wanted.limits)
    )
    caution += (
        "Only settings within the region of the data are proposed, and a predicted gain is discounted by its "
        "uncertainty."
    )
    exhibits.text(aim_of(results), *[caution] * (not results.study.searches))
    exhibits.paragraphs(
        [*optimum_alarms(results, brief=False), *optimum_sentences(results), *cautions(results)]
    )
    optimum = results.optimum
    if len(optimum):
        answer.add_optimum_table(results, exhibits)
    if results.study.searches:
        add_progress(results, exhibits)
    if optimum.empty:
        return
    simulated = [f"{name}_simulated" for name in results.data.response_names]
    checked = optimum.dropna(subset=simulated) if simulated[0] in optimum else optimum[:0]
    if len(checked) and not results.study.searches:  # a search's model was fitted to these very runs
        _add_check(checked, results, exhibits)
    # A calibrated simulator is only a second opinion; the corrected model remains the best estimate.
    exact = len(checked) > 0 and not results.study.physics
    ending = "_simulated" if exact and not results.study.searches else "_pred"
    proposals = _known(results.quantities(checked if exact else optimum, ending))
    _add_trade_offs(proposals, exact, results, exhibits)


def add_next_runs(results: Results, exhibits: Exhibits) -> None:
    runs = results.runs("next_runs.csv")
    if runs.empty:
        exhibits.text("Every setting that the inputs' levels allow has been run.")
        return
    how = (
        "To have them run, copy that file out of results/ and list the copy under `extra_runs` in the config."
    )
    if results.study.source == "table":
        how = "Run them, and add them to the table." + " `tundish next` adds a round for you." * (
            not (results.data.has_wholes or results.study.fidelity)
        )
    aimed = read_json(results.file("work/next_runs.json"))["for_the_objective"]
    serving, learning = "to improve most on the best result so far", "to reduce the model's error most"
    if aimed in (0, len(runs)):
        what = f"chosen {serving if aimed else learning}" + ", best first" * (len(runs) > 1)
    else:
        what = f"first {aimed} chosen {serving}, then {len(runs) - aimed} chosen {learning}"
    exhibits.text(f"The file next_runs.csv lists {counted(len(runs), 'run')}, {what}.", how)
    exhibits.table("next_runs", runs, "Proposed next runs.", digits=results.digits(runs, 6))
