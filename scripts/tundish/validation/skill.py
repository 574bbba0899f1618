"""Whether a model has earned the right to give advice."""

import numpy as np
import pandas as pd

POOR_R2, USELESS_R2 = 0.3, 0.1


def headline_scores(validation: pd.DataFrame) -> pd.DataFrame:
    """The recommended model's rows of validation.csv for a new setting, by response."""
    return validation[(validation["model"] == "recommended") & validation["headline"]].set_index("response")


def unskilled(validation: pd.DataFrame) -> list[str]:
    """The responses whose model hardly beats their mean. Many separate rows can vouch for a small R²."""
    scores = headline_scores(validation)
    bar = (3 / np.sqrt(scores["n"].where(scores["scheme"] == "row", 1))).clip(USELESS_R2, POOR_R2)
    return list(scores.index[~(scores["r2"] > bar)])
