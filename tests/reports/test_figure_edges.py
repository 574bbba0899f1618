import io

import numpy as np
from matplotlib.image import imread

from tundish.plots.style import figure_files, panels, styled


def test_a_long_label_stays_inside_the_saved_picture():
    for size in (7, 7.5, 8.5):
        with styled():
            figure, (ax,) = panels(1)
            ax.set_yticks([0.5], ["Furnace temperature (°C), measured"], fontsize=size)
        ink = imread(io.BytesIO(dict(figure_files(figure))["png"]))[..., :3].min(axis=2) < 0.8
        assert 3 <= np.flatnonzero(ink.any(axis=0))[0] <= 20
