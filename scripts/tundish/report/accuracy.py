"""The report's first part: the error to expect, where it is worst, and how other models do."""

from collections.abc import Iterator
from itertools import product

import numpy as np
import pandas as pd

from tundish.common.rounding import tied
from tundish.common.wording import number
from tundish.model.kinds import kind_of
from tundish.plots.accuracy import model_errors, parity, reliability
from tundish.plots.held_out import sides_of
from tundish.report.catalogues import catalogue_sentences
from tundish.report.curves import add_held_out_curves
from tundish.report.exhibits import Exhibits
from tundish.report.fields import add_held_out_fields
from tundish.report.results import HEADINGS, RELATIVE, Results
from tundish.report.structure import caveat_sentences, found_sentences, level_sentences
from tundish.report.wrongness import stated
from tundish.validation.scores import SCORES
from tundish.validation.sweeps import meets

WORST_ROWS = 5
MEASURED = {
    "held_out_rmse": "Held-out RMSE, unscaled",
    "error_factor": "Error factor",
    "held_out_factor": "Held-out factor, unscaled",
    "log_loss": "Log loss",
    "called_right": "Called right",
}
LEGENDS = {
    "error_factor": "A factor of 2 means twice or half the true value. Its R² is of the logarithm.",
    "log_loss": "Log loss scores a chance: 0 is perfect, and always saying a half gives 0.69. An outcome is "
    "called right if it was given more than a half.",
}
MODELS = {
    "paper": "the network recipe in the config",
    "physics": "the calibrated simulator on its own",
    "linear": "a least-squares plane",
    "quadratic": "a full second-order response surface",
    "gaussian_process": "scikit-learn's, with a Matérn 5/2 kernel",
    "fitnet": "a 10-node trainlm network with early stopping, as MATLAB's",
    "usual_share": "the same chance for every run, namely the share in the other rows",
    "logistic": "a logistic regression",
    "process_classifier": "scikit-learn's Gaussian process classifier",
}


def _error_sentences(results: Results, headline: bool) -> Iterator[str]:
    scores = results.table("validation.csv")
    for row in scores[(scores["model"] == "recommended") & (scores["headline"] == headline)].itertuples():
        own, question = stated(results, row.response), results.questions[row.scheme]
        poor = f" That is little or no better than guessing {own.guess}, so the inputs are not ranked."
        poor *= headline and row.response in results.unskilled
        name = own.variable.display_name
        yield f"{name}, for {question[0].lower()}{question[1:]}: {own.in_full(row)}{poor}"


def error_lead(results: Results) -> list[str]:
    """The error for a new setting, how it was found, any easier question's error, and where none holds."""
    return [
        *_error_sentences(results, True),
        *found_sentences(results),
        *caveat_sentences(results),
        *_error_sentences(results, False),
        *catalogue_sentences(results),
        *level_sentences(results),
    ]


def _described(scores: pd.DataFrame, results: Results) -> pd.DataFrame:
    units = {variable.name: variable.unit for variable in results.outputs}
    table = scores.assign(
        question=scores["scheme"].map(results.questions), unit=scores["response"].map(units)
    )
    of_kinds = [name for name in scores if name not in (*SCORES, "between_factor")]
    errors = ["rmse", "held_out_rmse", "unit", "mre", "re_max", "r2", "coverage", *of_kinds]
    table = table[["response", "question", "model", *errors, "n", "method"]]
    unsuited = {name: stated(results, name).unsuited for name in units}
    for column in errors:
        is_unsuited = table["response"].isin([name for name in units if column in unsuited[name]])
        table = table.assign(**{column: table[column].mask(is_unsuited)})
        table = table.drop(columns=[column] * bool(is_unsuited.all()))
    for expected, measured in (("rmse", "held_out_rmse"), ("error_factor", "held_out_factor")):
        if measured in table and np.allclose(table[expected], table[measured], 1e-6, 0, equal_nan=True):
            table = table.drop(columns=measured)
    return table


def _legends(table: pd.DataFrame) -> str:
    return "".join(f" {text}" for column, text in LEGENDS.items() if column in table)


def _worst_rows(held_out: pd.DataFrame, results: Results) -> pd.DataFrame:
    """A prediction that keeps to a typed bound is no miss."""
    tables = []
    for scalar, (scheme, question) in product(results.data.scalars, results.questions.items()):
        name = scalar.variable.name
        rows = held_out[(held_out["response"] == name) & (held_out["scheme"] == scheme)]
        misses = stated(results, name).misses(rows)
        scale = 1.0 if name in results.decades else rows["predicted"].abs().max()
        rows = rows.assign(question=question, error=misses, size=-tied(misses.abs(), scale))
        if name in results.decades:
            rows = rows.assign(error=np.nan, ratio=np.exp(misses))
        if scalar.is_typed:
            cells = dict(zip(results.data.runs, scalar.cells, strict=True))
            is_miss = sides_of(rows, scalar.variable) * misses >= 0
            rows = rows.assign(actual=rows["run"].map(cells))[is_miss]
        tables.append(rows.sort_values("size", kind="stable").head(WORST_ROWS))
    table = pd.concat(tables)
    errors = [name for name in ("error", "ratio") if name in table and table[name].notna().any()]
    return table[["response", "question", "run", "actual", "predicted", *errors, "low", "high"]]


def _criteria(scores: pd.DataFrame, results: Results, exhibits: Exhibits) -> None:
    tables = []
    for response, criteria in results.study.sweep.criteria.items() if results.study.sweep else ():
        limits = criteria.given()
        rows = scores.query("headline and model in ('recommended', 'paper')")
        rows = rows[rows["response"] == response].rename(columns={"r2": "b"})
        table = rows[["response", "model"]].copy()
        for measure, limit in limits.items():
            table[measure], table[f"{measure}_limit"] = rows[measure], limit
        tables.append(table.assign(met=meets(rows, limits)))
    if tables:
        whose = "paper's" if results.study.paper else "configured"
        caption = f"Held-out errors against the {whose} criteria."
        exhibits.table("criteria", pd.concat(tables), caption, HEADINGS | {"met": "Met"}, RELATIVE)


def add_errors(results: Results, exhibits: Exhibits) -> None:
    responses, questions = [scalar.variable for scalar in results.data.scalars], results.questions
    scores, held_out = results.table("validation.csv"), results.held_out
    headings = HEADINGS | MEASURED | {"coverage": "Inside interval", "n": "Rows", "method": "Validation"}
    exhibits.paragraphs(error_lead(results))
    table = _described(scores[scores["model"] == "recommended"], results).drop(columns="model")
    caption = (
        "The recommended model on held-out rows. In each fold it was chosen and fitted anew without them."
    )
    exhibits.table("errors", table, caption + _legends(table), headings, RELATIVE, {"r2": 5})
    _criteria(scores, results, exhibits)
    add_held_out_curves(results, exhibits)
    add_held_out_fields(results, exhibits)
    if not responses:
        return
    numbers, caption = (
        [v for v in responses if not v.outcome],
        "Held-out predictions against the actual values.",
    )
    if numbers:
        exhibits.figure("parity", parity(held_out, numbers, questions, False, results.decades), caption)
        caption = "Held-out errors against the predictions."
        caption += " A bound is shown only if the prediction breaks it." * ("bound" in held_out)
        exhibits.figure("residuals", parity(held_out, numbers, questions, True, results.decades), caption)
    if outcomes := [v for v in responses if v.outcome]:
        caption = (
            "Held-out runs of a like chance, against the share of them in which it happened. Honest chances "
            "have bars that cross the line: each is a 90% interval. The ticks are the single runs."
        )
        exhibits.figure("chances", reliability(held_out, outcomes, questions), caption)
    names = {"actual": "Actual", "predicted": "Predicted", "error": "Error", "low": "Low", "high": "High"}
    names["ratio"] = "Actual / predicted"
    caption = (
        "The rows that were missed by most, with their 90% intervals. Check them for mistakes in the data."
    )
    worst = _worst_rows(held_out, results)
    more = max(map(results.shared_digits, worst["response"], worst["predicted"]), default=0)
    digits = dict.fromkeys(("actual", "predicted", "low", "high"), 4 + more)
    exhibits.table("worst_rows", worst, caption, HEADINGS | names, digits=digits)


def _seed_sentences(results: Results) -> Iterator[str]:
    """The same network on the same question has another figure where it is run with many seeds."""
    own = results.table("validation.csv").query("model == 'paper'").set_index(["scheme", "response"])["rmse"]
    for name, (test, repeats, settings) in results.study.experiments.items():
        scheme = results.units.named(test)
        if repeats == 1 or settings[0].columns or scheme not in list(results.questions):
            continue
        for response, seeds in results.table(f"{name}/scores.csv").groupby("response", sort=False)["rmse"]:
            if (scheme, response) in own:
                yield (
                    f"{results.questions[scheme]}: the network paper is one seed here, with an RMSE of "
                    f"{results.amount(response, own[scheme, response], 2)}. Over {repeats} seeds, leaving "
                    f"one out at a time, its median is {results.amount(response, seeds.median(), 2)} "
                    f"({number(seeds.min(), 2)} to {number(seeds.max(), 2)})."
                )


def add_models(results: Results, exhibits: Exhibits) -> None:
    scores, responses, questions = results.table("validation.csv"), results.outputs, results.questions
    legend = "; ".join(f"{name} is {text}" for name, text in MODELS.items() if name in set(scores["model"]))
    exhibits.paragraphs(_seed_sentences(results))
    ways = {v: stated(results, v.name) for v in responses}
    figure = model_errors(scores, {v: (own.measure, own.axis) for v, own in ways.items()}, questions)
    exhibits.figure("models", figure, "Every model's held-out error on the same folds, unscaled.")
    table = _described(scores, results).drop(columns=["coverage", "n", "method"])
    caption = f"Every model on the same folds: {legend}.{_legends(table)}"
    if any(scalar.span.is_open.any() for scalar in results.data.scalars):
        caption += " All but the recommended model take a bound for a value."
    exhibits.table("models", table, caption, HEADINGS | MEASURED, RELATIVE, {"r2": 5})
    terms = [
        (model.variable.name, *term)
        for model in results.model.outputs
        for term in kind_of(model).describe(model, len(results.data.inputs))
    ]
    table = pd.DataFrame(terms, columns=["response", "term", "weight"])
    caption = "The terms that the recommended model adds up, as chosen on all rows."
    exhibits.table(
        "blend", table, caption, HEADINGS | {"term": "Term", "weight": "Weight"}, digits={"weight": 2}
    )
