"""The errors under each alternative of a study's open choices."""

from collections.abc import Iterable, Sequence

import pandas as pd

from tundish.config.keys.choices import VALIDATION, Alternative
from tundish.validation.skill import headline_scores

KEYS = ["choice", "alternative", "leaks", "experiment", "response"]
_NO_SETTINGS = {"repeat", "n", "rmse", "mre", "re_max", "b", "r2_uncentred", "folds", "all_folds"}


def choice_table(
    alternatives: Sequence[Alternative], trained: Iterable[pd.DataFrame], validated: Iterable[pd.DataFrame]
) -> pd.DataFrame:
    """From the scores of those that have experiments, and the validation.csv of those that validate."""
    trained, validated, tables = iter(trained), iter(validated), []
    for each in alternatives:
        own = [next(trained)] if each.experiments else []
        if each.validates:
            scores = headline_scores(next(validated)).reset_index().rename(columns={"r2": "b"})
            own.append(
                scores[["response", "n", "rmse", "mre", "re_max", "b"]].assign(
                    experiment=VALIDATION, repeat=0
                )
            )
        tables += [
            table.assign(choice=each.choice, alternative=each.label, leaks=bool(each.leak)) for table in own
        ]
    table = pd.concat(tables or [pd.DataFrame(columns=KEYS)])
    return table[[*KEYS, *table.columns.drop(KEYS)]]


def best_settings(choices: pd.DataFrame) -> pd.DataFrame:
    """By alternative, experiment and response: the median errors of the setting with the lowest RMSE."""
    settings = [column for column in choices if column not in _NO_SETTINGS]
    medians = (
        choices.groupby(settings, sort=False, dropna=False)[["rmse", "mre", "re_max"]].median().reset_index()
    )
    best = medians.groupby(KEYS, sort=False, dropna=False)["rmse"].idxmin()
    return medians.loc[best, [*KEYS, "rmse", "mre", "re_max"]].sort_values("leaks", kind="stable")


def reading_name(choice: object, alternative: str) -> str:
    return f"{choice}: {alternative}" if isinstance(choice, str) and choice else alternative
