"""With `fidelity`, the level of each next run: the one whose share of the error falls most for the cost."""

from dataclasses import replace

import numpy as np
import pandas as pd

from tundish.config.keys import Study
from tundish.data.dataset import Dataset, as_frame
from tundish.data.levels import level_of, levels_of
from tundish.doe.allowed import Allowed
from tundish.doe.fidelity import costs_of
from tundish.explain.space import space_of
from tundish.fitting.fidelity import is_near
from tundish.model.distances import nearest
from tundish.model.response import ResponseModel
from tundish.model.surrogate import Surrogate
from tundish.optimise.next_runs import propose_runs

BEYOND = 0.05  # of the range of the best level's results


def _shares(response: ResponseModel, model: Surrogate, level: str) -> dict[str, float]:
    """Of the variance of its error, by the level whose own model causes it."""
    if not response.cheaper:
        return {level: 1.0}
    x, (cheap,) = model.domain.typical_points(), response.cheaper
    position = model.domain.locate(x)
    carried, whole = response.carried(x, position), response.with_half_width(x, position)[1]
    share = float(carried @ carried / (whole @ whole or 1.0))
    below = _shares(cheap, model, cheap.variable.name)
    return {level: 1 - share} | {name: share * own for name, own in below.items()}


def _counts(model: Surrogate, data: Dataset, study: Study, runs: int) -> dict[str, int]:
    """Each level's variance is taken to fall as one over its number of runs."""
    assert study.fidelity
    made = {level_of(level): len(level.runs) for level in levels_of(data)}
    costs, counts = costs_of([*made][::-1], study.fidelity), dict.fromkeys(made, 0)
    found = [_shares(response, model, level_of(data)) for response in model.responses]
    found += [{level_of(data): 1.0} for _ in model.others]
    shares = {name: sum(own.get(name, 0.0) for own in found) for name in made}
    for _ in range(runs):
        gains = {k: shares[k] * made[k] / (made[k] + counts[k] + 1) ** 2 / costs[k] for k in made}
        counts[max(gains, key=gains.__getitem__)] += 1
    return counts


def _model_at(model: Surrogate, level: str) -> Surrogate:
    """Of the responses that lean on this cheaper level."""
    found = []
    for response in model.responses:
        own = response
        while own.cheaper and (own := own.cheaper[0]).variable.name != level:
            continue
        found += [replace(own, variable=response.variable)] * (own.variable.name == level)
    return replace(model, outputs=found)


def _unconfirmed(model: Surrogate, data: Dataset, allowed: Allowed, most: int) -> np.ndarray:
    """Cheap runs' settings that the best level should repeat: those that its runs do not reach, far
    apart; then that of each response's extreme, if its runs give nothing like it."""
    cheap = np.vstack([level.x for level in levels_of(data)])[len(data.x) :]
    taken = np.vstack([data.x, *(own.reshape(-1, len(data.inputs)) for own in (data.waiting, data.failed))])
    cheap = cheap[~is_near(cheap, taken) & allowed.keeps(cheap)] if len(cheap) else cheap
    if not len(cheap):
        return cheap
    position, chosen = model.domain.locate(cheap), list[int]()
    gaps = nearest(position.features, model.domain.encoding(taken)) * position.extrapolating
    while len(chosen) < most and gaps.any():
        chosen.append(int(gaps.argmax()))
        gaps = np.minimum(gaps, np.linalg.norm(position.features - position.features[chosen[-1]], axis=1))
    for response, y in zip(model.responses, data.y.T, strict=True):
        values, margin = response(cheap), BEYOND * (np.nanmax(y) - np.nanmin(y))
        chosen += [int(values.argmax())] * bool(values.max() > np.nanmax(y) + margin)
        chosen += [int(values.argmin())] * bool(values.min() < np.nanmin(y) - margin)
    return cheap[[*dict.fromkeys(chosen)][:most]]


def with_cheap_runs(
    best: pd.DataFrame, aimed: int, model: Surrogate, data: Dataset, study: Study, random: np.random.Generator
) -> pd.DataFrame:
    """From runs at the `best` level, of which the first so many are `aimed` at the objective and stay."""
    assert study.fidelity
    allowed, space = Allowed(model.inputs, study.input_limits), space_of(model, study)
    repeated = as_frame(model.inputs, _unconfirmed(model, data, allowed, (len(best) - aimed) // 2))
    name, counts = study.fidelity.input, _counts(model, data, study, len(best) - aimed - len(repeated))
    parts = [own for own in (best[:aimed], repeated, best[aimed:][: counts[level_of(data)]]) if len(own)]
    tables = [own.assign(**{name: level_of(data)}) for own in parts or [best[:0]]]
    for level in [*levels_of(data)][1:]:
        if count := counts[level_of(level)]:
            own, waiting = _model_at(model, level_of(level)), level.waiting.reshape(-1, len(data.inputs))
            waiting = waiting[
                ((waiting < data.level_counts) | (np.array(data.level_counts) == 0)).all(axis=1)
            ]
            given = level.taking(np.isfinite(sum(map(level.response, own.response_names))))
            runs = propose_runs(own, space, given, count + len(waiting), random, waiting, allowed)
            tables.append(as_frame(model.inputs, runs[len(waiting) :]).assign(**{name: level_of(level)}))
    return pd.concat(tables, ignore_index=True)
