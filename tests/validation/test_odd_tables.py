"""Random small tables with every oddity at once: each goes through, and its advice keeps to its region."""

import numpy as np
import pandas as pd
import pytest

from exported import in_python
from functions import plain_study
from tables import as_dataset
from tundish.data.dataset import as_frame
from tundish.errors import TundishError
from tundish.explain.effects import contour_table, effect_table
from tundish.explain.sobol import sensitivity_table
from tundish.explain.space import space_of
from tundish.fitting.building import build_surrogate
from tundish.model.storage import load, save
from tundish.optimise.next_runs import propose_runs
from tundish.optimise.optimum import optimise
from tundish.validation.folds import LATER, validation_folds
from tundish.validation.nested import validate_fold
from tundish.validation.structure.units import find_units


def odd_table(random):
    rows, first = random.integers(8, 33), random.random(40)
    steps = np.arange(rows)
    columns = [
        first[:rows],
        1 - first[:rows],
        2 * first[:rows] + random.normal(0, 0.01, rows),
        np.full(rows, 7.0),
        steps % random.integers(2, 7),
        first[steps // random.integers(2, 7)] + random.choice([0, 1e-4]) * random.normal(size=rows),
        10.0 ** random.integers(-6, 6, rows),
        np.append(random.random(rows - 1), 15),
        np.cumsum(random.normal(size=rows)),
        (steps == 3) * 1.0,
        random.choice(list("AB"), rows),
        np.where(steps == 0, "C", np.where(steps % 2, "A", "B")),
    ]
    table = pd.DataFrame(
        {f"x{k + 1}": columns[c] for k, c in enumerate(random.permutation(12)[: random.integers(2, 6)])}
    )
    signal = table.rank().to_numpy() @ random.normal(size=table.shape[1]) + random.choice(
        [0, 3]
    ) * random.normal(size=rows)
    table["y"] = np.maximum(signal - np.median(signal), 0) if random.random() < 0.3 else signal
    return table.assign(batch=steps * random.integers(2, 5) // rows) if random.random() < 0.2 else table


@pytest.mark.parametrize(
    "seed", [*range(4), *(pytest.param(seed, marks=pytest.mark.exhaustive) for seed in range(4, 30))]
)
def test_an_odd_table_goes_through(seed, tmp_path):
    random = np.random.default_rng(seed)
    data = as_dataset(odd_table(random))
    study = plain_study(len(data.inputs), optimise={"objectives": {"y": "maximise"}})
    try:
        units = find_units(data, plain_study(1, group="batch" if data.marks else None))
    except TundishError as error:
        assert "too few to validate on" in str(error) or "single group" in str(error)
        return
    for scheme, labels in units.schemes.items():
        test = validation_folds(labels, scheme, study) == 0
        held_out = validate_fold(data, units.layout, test, study, forward=scheme == LATER)
        assert all(np.isfinite(values).all() for values in held_out.values())
    save(tmp_path / "model.json", build_surrogate(data, units.layout, study))
    model = load(tmp_path / "model.json")
    assert not model.evaluate(data.x).extrapolating.any()
    asked = as_frame(data.inputs, np.random.default_rng(0).permuted(data.x, axis=0))
    expected = model.predict(asked).iloc[:, -4:].to_numpy(float)
    assert in_python([(model, asked)])[0] == pytest.approx(expected, abs=1e-6 * np.ptp(data.y))
    space = space_of(model, study)
    sensitivity = sensitivity_table(model, space, {"y": 1.0}, random)
    assert sensitivity["total"].between(0, 1).all() and effect_table(model, space, random).notna().all(
        axis=None
    )
    assert contour_table(model, space, sensitivity, random).notna().all(axis=None)
    best, notes = optimise(model, space, data, study, random)
    assert len(best) == 1 and not model.predict(best)["extrapolating"].any(), notes
    features = model.domain.encoding(propose_runs(model, space, data, 3, random))
    assert not any(tie.excess(features).max(initial=0) > 1e-9 for tie in model.domain.ties)
