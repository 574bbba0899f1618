import io

import numpy as np
import pandas as pd
import pytest
from matplotlib.image import imread

from tundish.data.dataset import Variable
from tundish.plots.accuracy import parity
from tundish.plots.style import figure_files, panels, styled, told_apart


def test_a_long_label_stays_inside_the_saved_picture():
    for size in (7, 7.5, 8.5):
        with styled():
            figure, (ax,) = panels(1)
            ax.set_yticks([0.5], ["Furnace temperature (°C), measured"], fontsize=size)
        ink = imread(io.BytesIO(dict(figure_files(figure))["png"]))[..., :3].min(axis=2) < 0.8
        assert 3 <= np.flatnonzero(ink.any(axis=0))[0] <= 20


def parity_of(actual, predicted, decades=()):
    rows = pd.DataFrame({"response": "y", "scheme": "row", "actual": actual, "predicted": predicted})
    with styled():
        figure = parity(rows, [Variable("y")], {"row": "A new run"}, False, decades)
    return figure, dict(figure_files(figure))["png"]


def ticks_shown(axis):
    low, high = axis.get_view_interval()
    return {tick.get_loc(): tick.label1 for tick in axis.get_major_ticks() if low <= tick.get_loc() <= high}


@pytest.mark.parametrize("decades", [(), ["y"]])
def test_a_parity_plot_is_square_with_the_same_ticks_on_both_sides(decades):
    (ax,) = parity_of([1.0, 20, 400], [30.0, 40, 50], decades)[0].axes
    assert ax.get_xlim() == ax.get_ylim() and ax.get_xlim()[0] < 1 < 400 < ax.get_xlim()[1]
    assert ax.bbox.width == pytest.approx(ax.bbox.height)
    assert ticks_shown(ax.xaxis).keys() == ticks_shown(ax.yaxis).keys()


@pytest.mark.parametrize("decades", [(), ["y"]])
def test_ticks_far_from_zero_give_their_values_and_stay_inside_the_picture(decades):
    figure, picture = parity_of(
        2e6 + np.array([0.01, 0.05, 0.09]), 2e6 + np.array([0.02, 0.05, 0.08]), decades
    )
    for axis in (figure.axes[0].xaxis, figure.axes[0].yaxis):
        ticks = ticks_shown(axis)
        assert len(ticks) >= 3
        assert [float(label.get_text()) for label in ticks.values()] == pytest.approx(
            [*ticks], rel=0, abs=1e-6
        )
    ink = imread(io.BytesIO(picture))[..., :3].min(axis=2) < 0.8
    assert not ink[[0, -1]].any() and not ink[:, [0, -1]].any()


def test_levels_far_from_zero_have_labels_of_their_own():
    assert told_apart([1e6 + 0.05, 1e6 + 0.1], 4) == ["1000000.05", "1000000.1"]
    assert told_apart([-1.23456, 2], 3) == ["−1.23", "2"]
