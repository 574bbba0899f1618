"""The terms that a report uses, each in a sentence or two."""

import re

from tundish.report.exhibits import Exhibits
from tundish.report.results import Results

# The term, a pattern that finds it in the report, and what it means.
TERMS = (
    (
        "Recommended model",
        "recommended model|surrogate",
        "the surrogate that Tundish fitted to the runs. All predictions on this page are its own, unless "
        "another model is named.",
    ),
    ("Setting", "setting", "one value for each input. A run is one experiment or simulation at a setting."),
    (
        "Held out",
        "held.out",
        "left out while a model was fitted, and then predicted by it. That shows the error for runs that the "
        "model has not seen.",
    ),
    (
        "Fold",
        r"\bfolds?\b|leave-one-out",
        "one part of the runs, held out in its turn in a cross-validation. 10-fold has ten such parts, and "
        "leave-one-out has one for each run, setting or group.",
    ),
    (
        "RMSE",
        "RMS",
        "the root-mean-square error, in the unit of the response. It is the typical size of an error, and "
        "single errors can be two or three times as large.",
    ),
    (
        "Relative error",
        "relative error",
        "the size of an error over that of the actual value. Papers write MRE or MAPE for its mean, and "
        "RE_MAX for the largest.",
    ),
    (
        "Outcome",
        r"\boutcomes?\b",
        "a result with two values, such as pass and fail. The model predicts the chance of one of them.",
    ),
    (
        "Log loss",
        "log loss",
        "the error of predicted chances. 0 is perfect, and always saying a half gives 0.69. A confident "
        "prediction that proves wrong costs the most.",
    ),
    (
        "Bound",
        r"\b(a|as|are|only) (lower |upper )?bounds?\b",
        "a result that is known only to lie beyond a value, such as <0.01 or a test that was stopped early.",
    ),
    (
        "Variance",
        "variance",
        "how much a response varies, as the square of its standard deviation. An input with a large share of "
        "it moves the response a lot.",
    ),
    (
        "R²",
        "R²",
        "the share of a response's variance that the predictions explain. 1 is perfect, and 0 is no better "
        "than the mean.",
    ),
    (
        "Prediction interval",
        "prediction interval",
        "a 90% one should contain the result of 9 in 10 new runs.",
    ),
    ("Region", "region", "the settings that the runs cover. A prediction outside it is flagged."),
    (
        "Sobol index",
        "Sobol",
        "the share of a response's variance over the region that one input causes. The first-order index "
        "counts the input alone, and the total index adds its interactions with other inputs.",
    ),
    (
        "ANOVA",
        "Adj SS",
        "analysis of variance. DF is the degrees of freedom, and Adj SS and Adj MS are the adjusted sum of "
        "squares and mean square. F compares a term with the error, and a P below 0.05 is usually taken to "
        "show a real effect.",
    ),
    (
        "S/N ratio",
        "S/N ratio",
        "Taguchi's signal-to-noise ratio, in decibels. Whatever the goal, a higher one is better.",
    ),
    (
        "Scatter",
        "under scatter",
        "the random variation of inputs about their set values, as the study's `scatter` states it.",
    ),
    (
        "Operating window",
        "operating window",
        "a range for each input, within which all limits hold with a stated chance.",
    ),
    (
        "Gaussian process",
        "Gaussian process",
        "a surface through or near the runs, also known as kriging. Its kernel sets how smooth it is: "
        "squared exponential is the smoothest, Matérn 5/2 is less so, and exponential allows kinks.",
    ),
    ("Network ensemble", "network ensemble", "the average of several small neural networks."),
    (
        "Seed",
        r"\bseeds?\b",
        "the number that fixes the random draws, such as a network's starting weights. Fits with several "
        "seeds show how much of a result is chance.",
    ),
)


def add_terms(results: Results, exhibits: Exhibits) -> None:
    """Those that the sections before it use."""
    shown = ("text", "lines", "caption", "header")
    said = str([entry.get(key) for entry in exhibits.entries for key in shown])
    exhibits.paragraphs(
        f"{term}: {meaning}" for term, pattern, meaning in TERMS if re.search(pattern, said, re.IGNORECASE)
    )
