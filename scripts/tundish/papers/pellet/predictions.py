"""Table 4: the paper's test predictions, and ours for the same rows."""

import numpy as np
import pandas as pd

from tundish.data.dataset import Dataset
from tundish.papers.pellet import IN_PRINT
from tundish.papers.pellet.refit import DISPLAYED, Refits
from tundish.validation.scores import scores

SAME_DOM = 0.00055  # Table 1 rounds to three decimals, and Table 4 to four
HEADINGS = {
    "run": "Row of Table 1",
    "actual": "DOM in Table 1",
    "printed_actual": "DOM, printed",
    "printed_predicted": "Predicted, printed",
    "printed_error": "Error, printed",
    "recomputed_error": "Error, from the printed pair",
    "predicted": "Predicted, ours",
    "error": "Error, ours",
}


def printed_scores() -> dict[str, float]:
    """What Table 4's own pairs give."""
    table = IN_PRINT.table(4)
    actual, predicted = table["actual"].to_numpy(), table["predicted"].to_numpy()
    return scores(actual, predicted) | {
        "mae": float(np.abs(predicted - actual).mean()),
        "squared_correlation": float(np.corrcoef(actual, predicted)[0, 1] ** 2),
    }


def matching_rows(dom: np.ndarray, among: np.ndarray) -> np.ndarray:
    """For each row of Table 4, the row under the mask `among` that has its DOM, or -1. None is used twice."""
    free, rows = among.copy(), []
    for value in IN_PRINT.table(4)["actual"]:
        distance = np.where(free, np.abs(dom - value), np.inf)
        rows.append(int(distance.argmin()) if distance.min() <= SAME_DOM else -1)
        if rows[-1] >= 0:
            free[rows[-1]] = False
    return np.array(rows)


def table4(data: Dataset, fits: Refits) -> pd.DataFrame:
    """In the paper's order. Test rows that it does not print come last."""
    theirs, dom = IN_PRINT.table(4), data.response("dom")
    printed = theirs[["actual", "predicted"]].add_prefix("printed_")
    printed["printed_error"] = theirs["error_percent"] / 100
    printed["recomputed_error"] = theirs["predicted"] - theirs["actual"]
    ours = pd.DataFrame({"run": data.runs, "actual": dom, "predicted": fits.predicted[DISPLAYED]})[fits.test]
    ours["error"] = ours["predicted"] - ours["actual"]
    paired = printed.assign(row=matching_rows(dom, fits.test)).join(ours, on="row")
    rest = ours[~ours.index.isin(paired["row"])]
    return (pd.concat([paired, rest], ignore_index=True) if len(rest) else paired)[list(HEADINGS)]
