"""What is wrong with the model or the optimum, or open. The summary and the first screen give all of it."""

from collections.abc import Iterator

import numpy as np

from tundish.common.files import read_json
from tundish.common.wording import series
from tundish.explain.space import planned_space, space_of
from tundish.optimise.verdicts import DISPUTED, REFUTED, UNCERTAIN, UNCHECKED
from tundish.report.monotone import disagreements
from tundish.report.results import Results
from tundish.report.run_names import setting_name
from tundish.report.scatter import risks

MOST_REASONS = 3
ON_BOUND = 0.005  # of an input's range
STANDINGS = {
    REFUTED: "refuted by the check run",
    DISPUTED: "disputed by the calibrated simulator, which serves as a second opinion",
    UNCERTAIN: "uncertain",
    UNCHECKED: "unchecked",
}


def _verdicts(results: Results) -> Iterator[str]:
    """Broken limits first."""
    optimum = results.optimum
    one, many = ("best run", "best runs") if results.study.searches else ("proposed optimum", "proposals")
    for verdict, standing in STANDINGS.items():
        rows = optimum[(optimum["verdict"] == verdict) & optimum["verdict_reason"].notna()]
        rows = rows.sort_values("meets_limits", kind="stable")
        if len(rows) and len(optimum) == 1:
            yield f"The {one} is {standing}: {rows['verdict_reason'].iloc[0]}."
        elif len(rows):
            count = f"{len(rows)} of the {len(optimum)} {many} {'are' if len(rows) > 1 else 'is'} {standing}."
            first = rows[:MOST_REASONS].itertuples()
            reasons = [f"At {setting_name(results, row.run)}, {row.verdict_reason}." for row in first]
            yield " ".join([count, *reasons, *["optimum.csv has the rest."] * (len(rows) > MOST_REASONS)])


def optimum_alarms(results: Results, brief: bool) -> list[str]:
    notes = read_json(results.file("work/optimum_notes.json"))["missing"]
    if brief and len(notes) > MOST_REASONS:
        notes = [
            f"In {len(notes)} cases no optimum was found. “What is best” in the report says how close each "
            "came."
        ]
    return [*_verdicts(results), *notes]


def alarms(results: Results) -> list[str]:
    """These come before all else."""
    found = optimum_alarms(results, brief=True) if results.study.optimise else []
    return [*found, *disagreements(results), *(risk.sentence for risk in risks(results) if risk.is_alarm)]


def _ends_reached(results: Results) -> Iterator[str]:
    """Of the inputs that were free, and are there in most settings without a limit of their own."""
    study, wanted, optimum, inputs = results.study, results.wanted, results.optimum, results.data.inputs
    space = planned_space(inputs, study) if study.searches else space_of(results.model, study)
    failed = results.data.failed.reshape(-1, len(inputs))
    for k, (variable, axis) in enumerate(zip(inputs, space.axes, strict=True)):
        name, limit = variable.name, wanted.limits.get(variable.name)
        values = np.array(wanted.catalogue.get(name) or axis.choices or [axis.low, axis.high])
        if variable.levels or name in wanted.for_each or not np.ptp(values) or len(axis.choices) == 2:
            continue
        for end, word, own in (
            (values.min(), "lowest", limit and limit.min),
            (values.max(), "highest", limit and limit.max),
        ):
            count = (abs(axis.scaled(optimum[name].to_numpy(float)) - axis.scaled(end)) <= ON_BOUND).sum()
            has_failed_beyond = (failed[:, k] < end if word == "lowest" else failed[:, k] > end).any()
            if 2 * count > len(optimum) and own != end and not has_failed_beyond:
                share = f" in {count} of the {len(optimum)} settings" * bool(count < len(optimum))
                yield f"{results.label(name)} is at its {word} ({results.amount(name, end, 4)}){share}"


def cautions(results: Results) -> list[str]:
    """Why there may be something better."""
    found = []
    if ends := list(_ends_reached(results)):
        which = "The optimum lies" if len(results.optimum) == 1 else "The best settings lie"
        found.append(f"{which} at the end of a range, and a wider range may do better: {series(ends, 6)}.")
    if not results.study.searches and len(results.data.failed) and len(results.optimum):
        found.append("The optimum keeps away from where runs seem to fail, but that edge is an estimate.")
    if unfinished := read_json(results.file("work/optimum_notes.json"))["unfinished"]:
        found.append(" ".join([*unfinished, "With a larger `budget`, the search goes on from here."]))
    return found
