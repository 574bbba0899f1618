"""What a calibration found, as tables and as warnings."""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from tundish.calibration.evidence import NUMBER, Evidence
from tundish.calibration.misfit import is_missed
from tundish.calibration.noise import ASSUMED
from tundish.calibration.posterior import Posterior, interval_of
from tundish.common.grouping import label_count
from tundish.common.wording import series
from tundish.data.dataset import Variable
from tundish.fitting.levels import rms
from tundish.model.intervals import HALF_WIDTH

INSEPARABLE, AT_BOUND, UNDETERMINED = "inseparable", "at its bound", "undetermined"
UNINFORMED, NEAR = 0.7, 0.002  # shares of an unknown's range: an interval, and a distance from an end
LEFT_OUT, MISFIT = "left out", "misfit"  # of a point; and of all others of a response that no setting fits
MOST_NAMED = 6

Place = Callable[[int], str]  # where a point was measured, such as "at time = 50 s"


class Findings(NamedTuple):
    values: pd.DataFrame  # calibration.csv
    correlations: pd.DataFrame
    fit: pd.DataFrame
    warnings: list[str]
    remarks: list[str]  # on the noise that was found


def _amount(value: float, variable: Variable, digits: int = 3) -> str:
    return f"{float(f'{value:.{digits}g}'):.10g} {variable.unit}".strip()


def _point_findings(evidence: Evidence, found: Posterior) -> np.ndarray:
    missed, residuals = np.zeros(len(found.bad), bool), evidence.values - found.closest
    factors = found.noise.factors(evidence)
    for points in evidence.by_response():
        judged = evidence.taking(own := points[~found.bad[points]])
        if judged.response[0] in found.noise.assumed:  # that is all there is to judge by
            judged = judged._replace(noise=3 * found.scatter[own])
        missed[own] = is_missed(judged, (residuals / factors)[own], (found.model_error / factors)[own])
    return np.select([found.bad, missed], [LEFT_OUT, MISFIT], "")


def _left_out(rows: pd.DataFrame, response: Variable, place: Place) -> str:
    bad = rows[rows["finding"] == LEFT_OUT]
    named = [
        f"{_amount(row.measured, response, 6)} {place(row.Index)}".strip()
        for row in bad.head(MOST_NAMED).itertuples()
    ]
    more = [f"{len(bad) - MOST_NAMED:,} more in calibration_fit.csv"] * (len(bad) > MOST_NAMED)
    return (
        f"The calibration leaves out {len(bad):,} of the {len(rows):,} readings of {response.display_name}, "
        f"as far from both the model and the other readings: {series(named + more)}."
    )


def _fit_warnings(
    fit: pd.DataFrame, stated: np.ndarray, responses: Sequence[Variable], place: Place
) -> Iterator[str]:
    for response in responses:
        rows = fit[fit["response"] == response.name]
        if len(own := rows[rows["finding"] == MISFIT]):
            missed = _amount(rms(own["measured"] - own["predicted"]), response)
            causes = "the stated noise" if stated[own.index].all() else "noise"
            causes += " and the surrogate's error explain" if own["model_error"].any() else " explains"
            yield (
                f"No setting fits {response.display_name}: the values given miss it by {missed} (RMS), "
                f"which is more than {causes}. The values make up for whatever the model lacks, so they need "
                "not be the true ones."
            )
        if (rows["finding"] == LEFT_OUT).any():
            yield _left_out(rows, response, place)


def _noise_warnings(found: Posterior, responses: Sequence[Variable]) -> Iterator[str]:
    if found.noise.assumed:
        names = series([responses[k].display_name for k in found.noise.assumed])
        yield (
            f"There are too few measurements of {names} to show their noise, so about {ASSUMED:.0%} was "
            "assumed. Give `calibrate.noise` for intervals that hold."
        )


def _span(sizes: np.ndarray, response: Variable) -> str:
    return " to ".join(dict.fromkeys(_amount(size, response, 2) for size in (sizes.min(), sizes.max())))


def _noise_size(sizes: pd.Series, experiments: pd.Series, response: Variable, uneven: bool) -> str:
    """By reading."""
    if not uneven:
        span = _span(sizes.to_numpy(), response)
        return span + ", growing with the value" * (" to " in span)
    each = dict(list(sizes.groupby(experiments, sort=False)))
    named = [f"{_span(own.to_numpy(), response)} in experiment {name}" for name, own in each.items()]
    return f"{_span(sizes.to_numpy(), response)}, by experiment" if len(each) > MOST_NAMED else series(named)


def _repeats(stations: np.ndarray, own: np.ndarray, common: float, response: Variable) -> str:
    """By reading, its station and its own noise."""
    precisions = np.bincount(stations, own**-2.0)
    worth = np.sum(precisions / (1 + common**2 * precisions)) / np.mean(1 / (own**2 + common**2))
    return (
        f"Repeated readings of {response.display_name} share an error of {_amount(common, response, 2)}, "
        f"so the {len(own):,} count as about {worth:,.0f} independent ones."
    )


def _remarks(
    evidence: Evidence, fit: pd.DataFrame, found: Posterior, responses: Sequence[Variable]
) -> Iterator[str]:
    noise, own = found.noise, pd.Series(found.noise.own(evidence, found.predicted))
    for k, response in enumerate(responses):
        rows, name = fit[fit["response"] == response.name], response.display_name
        if (rows["finding"] == MISFIT).any():
            continue
        used = rows.index[rows["finding"] != LEFT_OUT]
        if k in noise.common and k not in noise.drift:
            yield _repeats(evidence.stations()[used], own[used].to_numpy(), noise.common[k], response)
        if k in noise.drift and rows["at"].notna().all():
            yield (
                f"Neighbouring readings of {name} are missed alike. That may be correlated noise, or a "
                "slight error of the model or the sensor, and the intervals were widened for either."
            )
        elif k in noise.drift:
            yield f"The readings of {name} scatter more than was stated, and the intervals were widened."
        elif k in noise.found:
            size = _noise_size(own[used], rows["experiment"][used], response, k in noise.uneven)
            yield (
                f"Beyond that, repeats have a standard deviation of {size}."
                if k in noise.common
                else f"The residuals put the standard deviation of a reading of {name} at {size}."
            )


def _verdicts(found: Posterior, ends: np.ndarray) -> np.ndarray:
    widths = ends[1] - ends[0]
    at_end = (np.minimum(found.best, 1 - found.best) < NEAR) & (widths < UNINFORMED)
    return np.select(
        [found.inseparable, at_end, widths > UNINFORMED], [INSEPARABLE, AT_BOUND, UNDETERMINED], ""
    )


def _unknown_warnings(names: Sequence[str], table: pd.DataFrame, correlations: np.ndarray) -> Iterator[str]:
    tied = set(np.flatnonzero(table["finding"] == INSEPARABLE).tolist())
    if len(tied) == 1:
        tied.add(int(np.argsort(-np.abs(correlations[min(tied)]), kind="stable")[:2].sum() - min(tied)))
    if tied:
        yield (
            f"The data cannot separate {series([names[k] for k in sorted(tied)])}: a change in one is made "
            "up for by another, and many combinations fit as well as the one given. Fix one of them, or "
            "measure something else."
        )
    for row in table.itertuples():
        if row.finding == AT_BOUND:
            end = min(row.lowest, row.highest, key=lambda bound: abs(bound - row.value))
            yield (
                f"{names[row.Index]} ends at its bound, {end:.12g}. The true value may lie beyond it, and "
                "then none of the intervals holds. Widen its range."
            )
    if idle := [names[k] for k in np.flatnonzero(table["finding"] == UNDETERMINED).tolist()]:
        yield f"The data say little about {series(idle)}: most of the range fits."


def findings_of(
    evidence: Evidence,
    found: Posterior,
    unknowns: Sequence[Variable],
    values_at: Callable[[np.ndarray], np.ndarray],
    responses: Sequence[Variable],
    experiments: np.ndarray,
    place: Place,
) -> Findings:
    """`values_at` turns shares of the ranges into values. `experiments` is by point."""
    names, ends = [unknown.name for unknown in unknowns], interval_of(found.draws)
    best, (low, high) = found.best, ends
    shares = np.array([best, 0 * best, 0 * best + 1, np.minimum(low, best), np.maximum(high, best)])
    values = pd.DataFrame(values_at(shares).T, columns=["value", "lowest", "highest", "low", "high"])
    values = values.map(lambda value: float(f"{value:.9g}")).assign(finding=_verdicts(found, ends))
    values.insert(0, "constant", list(names))
    ranks = rankdata(found.draws, axis=0)
    moved = [label_count(column) > 1 for column in ranks.T]
    correlations = np.eye(len(names))
    correlations[np.ix_(moved, moved)] = np.corrcoef(ranks[:, moved].T)
    half = HALF_WIDTH * np.sqrt(found.scatter**2 + found.model_error**2 + found.doubt**2)
    columns = {
        "experiment": experiments,
        "response": np.array([response.name for response in responses])[evidence.response],
        "at": np.where(evidence.curve == NUMBER, np.nan, evidence.at),
        "measured": evidence.values,
        "predicted": found.predicted,
        "low": found.predicted - half,
        "high": found.predicted + half,
        "model_error": found.model_error,
        "finding": _point_findings(evidence, found),
    }
    fit = pd.DataFrame(columns)
    pairs = [(names[a], names[b], correlations[a, b]) for a, b in combinations(range(len(names)), 2)]
    warnings = [
        *_fit_warnings(fit, np.isfinite(evidence.noise), responses, place),
        *_noise_warnings(found, responses),
        *_unknown_warnings([each.display_name for each in unknowns], values, correlations),
    ]
    by_pair = pd.DataFrame(pairs, columns=["constant", "other", "correlation"])
    return Findings(values, by_pair, fit, warnings, [*_remarks(evidence, fit, found, responses)])
