"""A crossing that never happens is not drawn as if it had."""

import pandas as pd

from tundish.data.dataset import Variable
from tundish.data.features import FAR
from tundish.plots.accuracy import parity


def test_bounds_have_a_marker_of_their_own():
    rows = pd.DataFrame({"actual": [900, 3600, 2000], "predicted": [1000, 3500, 2100]})
    response = Variable("t", horizon=(-FAR, 3600))
    (ax,) = parity(rows.assign(response="t", scheme="new"), [response], {"new": "New runs"}, False).axes
    drawn = {line.get_marker() == "x": list(line.get_xdata()) for line in ax.lines[:2]}
    assert drawn == {False: [900, 2000], True: [3600]} and "only a bound" in ax.get_title()
