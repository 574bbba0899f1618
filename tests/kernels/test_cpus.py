"""The registers' width decides which strips are left out and how matrices are cut up, but never a result."""

import hashlib
import os
import subprocess
import sys
from itertools import product

import numpy as np
import pytest

from tundish.fitting.networks import fit_ensemble
from tundish.fitting.trainers.fit import fit_weights
from tundish.fitting.trainers.recipe import TRAINERS, Recipe
from tundish.kernels.jit import CPU_FEATURES


def fingerprints():
    for rows, (inputs, hidden) in product((7, 21, 41, 61, 100, 203), ((1, 1), (3, 3), (8, 5), (17, 4))):
        random = np.random.default_rng(rows)
        x = random.uniform(-1, 1, (rows, inputs))
        y = x[:, 0] * x[:, -1] + random.uniform(-0.1, 0.1, rows)
        fits = {"ensemble": fit_ensemble(x, y, hidden, 2, random).slopes}
        for name, trainer in TRAINERS.items():
            for precision in trainer.precisions:
                recipe = Recipe(name, hidden, {"epochs": 30}, precision=precision)
                fits[f"{name} {precision}"] = fit_weights(x, y, recipe, random).weights
        for name, weights in fits.items():
            yield f"{name} {rows} {inputs} {hidden} {hashlib.sha256(weights.tobytes()).hexdigest()}"


@pytest.mark.slow
@pytest.mark.skipif("+avx512f" not in CPU_FEATURES, reason="this CPU has no wider registers than haswell")
def test_every_trainer_gives_the_same_bits_with_narrower_registers():
    haswell = os.environ | {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": ""}
    printed = subprocess.check_output([sys.executable, __file__], env=haswell, text=True)
    assert printed.splitlines() == list(fingerprints())


if __name__ == "__main__":
    print(*fingerprints(), sep="\n")
