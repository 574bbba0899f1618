"""Values far from zero are printed with the digits that tell them apart."""

import re

import numpy as np
import pytest

import tundish


def test_a_setting_and_a_reading_far_from_zero_keep_their_digits(tmp_path):
    a = np.linspace(0.01, 0.09, 9) + np.random.default_rng(0).uniform(0, 0.005, 9)
    runs = {"a": 1e6 + a, "y": 2e6 + 10 * (a - 0.043) ** 2}
    fitted = tundish.fit(runs, ["y"], optimise={"objectives": {"y": "minimise"}})
    assert float(re.search(r"optimum: a = ([\d.]+\d)", fitted.summary)[1]) == pytest.approx(
        1e6 + 0.043, abs=2e-3
    )
    fitted.report(tmp_path / "page.html")
    readings = re.findall(r'class="number">(2000000[\d.]*)<', (tmp_path / "page.html").read_text())
    assert len({*readings}) >= 5
