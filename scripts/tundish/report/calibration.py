"""The report's part on calibrated unknowns or constants."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from tundish.calibration.constants import curves_among
from tundish.calibration.findings import AT_BOUND, INSEPARABLE, LEFT_OUT, MISFIT, UNDETERMINED
from tundish.common.files import read_json
from tundish.common.lookups import lookup_in
from tundish.common.rounding import tied
from tundish.common.wording import counted, series
from tundish.data.dataset import Variable
from tundish.fitting.levels import rms
from tundish.model.intervals import HALF_WIDTH
from tundish.plots.calibration import overlay
from tundish.report.exhibits import Exhibits
from tundish.report.results import Results

REFUTED = 2.0  # the confirming run's distance from the surrogate, over the half-width of its interval
MOST_RESPONSES, MOST_LISTED = 4, 6
FINDINGS = {
    UNDETERMINED: "most of the allowed range fits",
    INSEPARABLE: "a change in it can be made up for by another",
    AT_BOUND: "the best fit lies at an end of the allowed range",
}


def _values(results: Results) -> pd.DataFrame:
    return results.table("calibration.csv", ["constant", "finding"])


def _fit(results: Results) -> pd.DataFrame:
    return results.table("calibration_fit.csv", ["experiment", "finding"])


def _digits(value: float, width: float) -> int:
    """Enough to show the interval."""
    return int(np.clip(np.ceil(np.log10(max(abs(value), width) / width)) + 2, 3, 8)) if width > 0 else 6


def _is_in_doubt(results: Results) -> bool:
    """Whether a warning has said that the values need not be the true ones."""
    return MISFIT in set(_fit(results)["finding"]) or AT_BOUND in set(_values(results)["finding"])


def _taken_as_known(results: Results) -> Iterator[str]:
    study, data = results.study, results.data
    unknowns, given = (study.calibrate.unknowns, study.calibrate.known) if study.calibrate else ([], {})
    known = []
    for variable in (variable for variable in data.inputs if variable.name not in unknowns):
        value = given.get(variable.name)
        if not variable.levels and isinstance(value, int | float):
            value = results.as_typed(variable.name, value)
        known.append(results.label(variable.name) + f" = {value}" * (value is not None))
    if model := study.physics or study.simulator:
        stated = (name for name, value in model.properties.items() if not lookup_in(value))
        known += [results.label(name) for name in stated if name not in set(_values(results)["constant"])]
    if known:
        yield (
            "These were taken as known, so the intervals do not allow for any error in them: "
            f"{series(known, 12)}."
        )


def _confirmation(results: Results) -> Iterator[str]:
    if "simulated" not in (fit := _fit(results)):
        return
    # The run tests the surrogate. It cannot tell whether the model is true to the measurement.
    agreed = (
        "So the misfit is not due to the surrogate."
        if _is_in_doubt(results)
        else "That confirms the calibration."
    )
    refuted = "That is more than the surrogate's stated error, so the intervals are too narrow. Add runs."
    for name, rows in fit[fit["finding"] != LEFT_OUT].groupby("response", sort=False):
        if (rows := rows.dropna(subset="simulated")).empty:
            yield f"The confirming run gave no value of {results.label(name)}."
            continue
        missed, off = (rms(rows["simulated"] - rows[key]) for key in ("measured", "predicted"))
        holds = off <= max(REFUTED * HALF_WIDTH * rms(rows["model_error"]), missed / 3)
        runs = "run at these values differs" if fit["run"].nunique() == 1 else "runs at these values differ"
        yield (
            f"The confirming {runs} from the measured {results.label(name)} by "
            f"{results.amount(name, missed, 2)} (root mean square), and from the surrogate's prediction by "
            f"{results.amount(name, off, 2)}. {agreed if holds else refuted}"
        )


def calibration_sentences(results: Results) -> list[str]:
    """Warnings first."""
    values, found = _values(results), []
    for row in values.head(MOST_LISTED).itertuples():
        digits = _digits(row.value, row.high - row.low)
        ends = " to ".join(results.rounded(row.constant, end, digits) for end in (row.low, row.high))
        amount = results.amount(row.constant, row.value, digits)
        found.append(f"{results.label(row.constant)} = {amount} ({ends})")
    more = f", and {len(values) - MOST_LISTED} more in calibration.csv" * (len(values) > MOST_LISTED)
    lead = "The calibrated values, with 90% intervals in brackets"
    if _is_in_doubt(results):
        lead = "The closest values, with 90% intervals in brackets that may not contain the true ones"
    return [
        *read_json(results.file("work/calibration_notes.json")),
        f"{lead}: {', '.join(found)}{more}.",
        *_taken_as_known(results),
        *_confirmation(results),
    ]


def _alongs(results: Results) -> dict[str, Variable]:
    data, physics = results.data, None if results.data.curves else results.study.physics
    if physics and (along := curves_among(data, results.units.layout, physics.along)[1]) is not None:
        return dict.fromkeys(data.response_names, data.inputs[along])
    return {curve.variable.name: curve.along for curve in data.curves}


def add_calibration(results: Results, exhibits: Exhibits) -> None:
    values, fit = _values(results), _fit(results)
    exhibits.paragraphs(calibration_sentences(results))
    variables = [results.variable(name) for name in values["constant"]]
    table = values.assign(constant=[v.display_name for v in variables], unit=[v.unit for v in variables])
    what, basis = "Unknown", "the surrogate, and include its error"
    if results.study.physics:
        what, basis = "Constant", "the simulator's slopes at its best fit"
    headings = {"constant": what, "unit": "Unit", "value": "Value", "low": "90% low", "high": "90% high"}
    headings |= {"lowest": "Lowest allowed", "highest": "Highest allowed", "finding": "Finding"}
    used = counted(int((fit["finding"] != LEFT_OUT).sum()), "measured value")
    caption = f"The values that best fit {used}. The intervals allow for noise. They come from {basis}."
    caption += "".join(
        f" “{word.capitalize()}” means that {FINDINGS[word]}."
        for word in FINDINGS
        if word in set(values["finding"])
    )
    filled = table[[key for key in headings if table[key].dropna().ne("").any()]]
    digits = dict.fromkeys(("value", "low", "high"), 5)
    exhibits.table("calibration", filled, caption, headings, digits=digits)
    if len(pairs := results.table("calibration_correlations.csv", ["constant", "other"])):
        pairs = pairs.sort_values("correlation", key=lambda column: -tied(column.abs()), kind="stable")
        caption = (
            "Rank correlations among the values that fit. Near −1 or 1, one of a pair can make up for the "
            "other."
        )
        headings = {"constant": what, "other": "Paired with", "correlation": "Correlation"}
        wording = dict.fromkeys(("constant", "other"), {v.name: v.display_name for v in variables})
        exhibits.table("calibration_correlations", pairs.round(3), caption, headings, wording=wording)
    shown = fit[fit["response"].isin(fit["response"].unique()[:MOST_RESPONSES])]
    figure = overlay(shown.assign(left_out=shown["finding"] == LEFT_OUT), results.variables, _alongs(results))
    caption = "The calibrated model against the measurements, and the residuals between them."
    exhibits.figure("calibration", figure, caption)
