"""Tables 5 and 6: a network's weights, and the importance of the inputs that is read from them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from tundish.explain.importance import connection_weights, garson
from tundish.model.terms import Network
from tundish.papers.pellet import IN_PRINT
from tundish.papers.pellet.refit import DISPLAYED, Refits

METHODS = {"garson": garson, "connection_weights": connection_weights}
METHOD_NAMES = {"garson": "Modified Garson", "connection_weights": "Connection weights"}
TABLE6_HEADINGS = {
    "method": "Method",
    "input": "Input",
    "rank": "Rank, from Table 5",
    "printed": "Printed at this rank",
    "from_table5": "From Table 5",
    "displayed": "Our first seed",
    "median": "Our median",
    "lowest": "Lowest seed",
    "highest": "Highest seed",
}


def printed_network(inputs: Sequence[str]) -> Network:
    table = IN_PRINT.table(5)
    layer = table[list(inputs)].to_numpy(), table["bias"].to_numpy(), table["output"].to_numpy()
    return Network(*layer, float(table["output_bias"].iloc[0]))


def table5(inputs: Sequence[str], fits: Refits) -> pd.DataFrame:
    ours = pd.DataFrame(fits.slopes[DISPLAYED], columns=list(inputs))
    ours = ours.assign(node=ours.index + 1, output=fits.outputs[DISPLAYED], bias=fits.biases[DISPLAYED])
    ours.loc[0, "output_bias"] = fits.constant[DISPLAYED]
    both = pd.concat({"printed": IN_PRINT.table(5), "ours": ours}, names=["network"])
    return both.reset_index("network").reset_index(drop=True)


def ranked(importance: pd.Series) -> pd.Series:
    """The paper ranks by size, whatever the sign."""
    return importance.sort_values(key=np.abs, ascending=False, kind="stable")


def printed_importance(inputs: Sequence[str]) -> pd.DataFrame:
    """Table 6 from Table 5. The paper prints no names, so its values are matched to ours by rank."""
    network, printed, tables = printed_network(inputs), IN_PRINT.table(6), []
    for method, measure in METHODS.items():
        values = ranked(pd.Series(measure(network.slopes, network.outputs), list(inputs)))
        columns = {"rank": printed["rank"], "printed": printed[method], "from_table5": values.to_numpy()}
        tables.append(pd.DataFrame({"method": method, "input": values.index, **columns}))
    return pd.concat(tables, ignore_index=True)


def by_seed(method: str, inputs: Sequence[str], fits: Refits) -> pd.DataFrame:
    """A row for each seed and a column for each input."""
    return pd.DataFrame(map(METHODS[method], fits.slopes, fits.outputs), columns=list(inputs))


def table6(inputs: Sequence[str], fits: Refits) -> pd.DataFrame:
    ours = {}
    for method in METHODS:
        seeds = by_seed(method, inputs, fits)
        summaries = {"median": seeds.median(), "lowest": seeds.min(), "highest": seeds.max()}
        ours[method] = pd.DataFrame({"displayed": seeds.loc[DISPLAYED], **summaries})
    return printed_importance(inputs).join(pd.concat(ours), on=["method", "input"])
