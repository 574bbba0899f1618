"""The report's first part: the error to expect, where it is worst, and how other models do."""

import re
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
from tundish.report.model_names import in_words
from tundish.report.results import HEADINGS, RELATIVE, Results
from tundish.report.structure import caveat_sentences, found_sentences, level_sentences
from tundish.report.wrongness import stated
from tundish.validation.scores import SCORES
from tundish.validation.scores import scores as scores_of
from tundish.validation.sweeps import meets

WORST_ROWS = 5
MEASURED = {
    "held_out_rmse": "RMSE as measured",
    "error_factor": "Error factor",
    "held_out_factor": "Factor as measured",
    "log_loss": "Log loss",
    "called_right": "Predicted correctly",
}
LEGENDS = {
    "held_out_rmse": "“As measured” is the error on the held-out runs themselves. The other errors and R² "
    "are estimates for a new setting anywhere between the runs, and may be higher or lower.",
    "error_factor": (
        "An error factor of 2 means twice or half the true value, and the R² beside it is that of the "
        "logarithm."
    ),
    "log_loss": "Log loss scores a predicted chance: 0 is perfect, and always saying 50% gives 0.69. An "
    "outcome counts as predicted correctly if it was given a chance above 50%.",
}
MODELS = {  # what readers see, and what that is
    "recommended": ("Recommended", ""),
    "paper": ("Study's network", "the `network` in the config"),
    "physics": ("Simulator alone", "the calibrated simulator, without any correction"),
    "linear": ("Linear", "a least-squares plane"),
    "quadratic": ("Quadratic", "a full second-order response surface"),
    "gaussian_process": ("Gaussian process", "scikit-learn's, with a Matérn 5/2 kernel"),
    "fitnet": (
        "MATLAB-style network",
        "a network like MATLAB's fitnet, with 10 nodes, Levenberg-Marquardt training and early stopping",
    ),
    "usual_share": ("Overall rate", "the same chance for every run, namely the rate in the other rows"),
    "logistic": ("Logistic", "a logistic regression"),
    "process_classifier": ("Gaussian process classifier", "scikit-learn's"),
}
MODEL_NAMES = {code: name for code, (name, _) in MODELS.items()}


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
        headings, wording = HEADINGS | {"met": "Criteria met"}, {"model": MODEL_NAMES}
        exhibits.table("criteria", pd.concat(tables), caption, headings, RELATIVE, wording=wording)


def _add_as_measured(results: Results, exhibits: Exhibits, headings: dict[str, str]) -> None:
    """Where the errors to expect are estimates, a paper also needs those that were seen."""
    rows = []
    for scalar in (each for each in results.data.scalars if not each.is_typed):
        held = results.held_out[results.held_out["response"] == scalar.variable.name]
        for scheme, own in held.groupby("scheme", sort=False):
            found = scores_of(own["actual"].to_numpy(float), own["predicted"].to_numpy(float))
            rows.append(
                {"response": scalar.variable.name, "question": results.questions[str(scheme)]} | found
            )
    if rows:
        table = pd.DataFrame(rows)[["response", "question", "rmse", "mre", "re_max", "r2", "n"]]
        caption = "The recommended model's errors as measured on the held-out rows, with no adjustment."
        exhibits.table(
            "errors_as_measured", table.dropna(axis=1, how="all"), caption, headings, RELATIVE, {"r2": 5}
        )


def add_errors(results: Results, exhibits: Exhibits) -> None:
    responses, questions = [scalar.variable for scalar in results.data.scalars], results.questions
    scores, held_out = results.table("validation.csv"), results.held_out
    headings = HEADINGS | MEASURED | {"coverage": "Inside 90% interval", "n": "Rows"}
    headings["method"] = "Cross-validation"
    exhibits.paragraphs(error_lead(results))
    table = _described(scores[scores["model"] == "recommended"], results).drop(columns="model")
    caption = (
        "The recommended model's errors, from held-out rows. Each time that rows were held out, the model "
        "was chosen and fitted again without them."
    )
    exhibits.table("errors", table, caption + _legends(table), headings, RELATIVE, {"r2": 5})
    if "held_out_rmse" in table:
        _add_as_measured(results, exhibits, headings)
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
        caption = "Held-out errors against the predicted values."
        caption += " A result that is only a bound is shown only if the prediction contradicts it." * (
            "bound" in held_out
        )
        exhibits.figure("residuals", parity(held_out, numbers, questions, True, results.decades), caption)
    if outcomes := [v for v in responses if v.outcome]:
        caption = (
            "How often the outcome occurred, against its predicted chance. Each point is a group of held-out "
            "runs with a similar chance, and its bar is a 90% interval. If the chances are right, most bars "
            "cross the line. The ticks are the single runs."
        )
        exhibits.figure("chances", reliability(held_out, outcomes, questions), caption)
    names = {"actual": "Actual", "predicted": "Predicted", "error": "Actual − predicted"}
    names |= {"ratio": "Actual / predicted", "low": "90% low", "high": "90% high"}
    caption = (
        "The rows with the largest held-out errors, and their 90% prediction intervals. Check these rows for "
        "mistakes in the data."
    )
    worst = _worst_rows(held_out, results)
    if results.study.readings > 1 and (
        example := re.fullmatch(r"(.+)_(\d+)", "".join(worst["run"][:1].astype(str)))
    ):
        caption += f" Under Run, {example[0]} is reading {example[2]} of run {example[1]}."
    read = worst.copy()
    if places := results.planned.table_rows:
        read.insert(
            list(read).index("run") + 1, "row", [str(places.get(str(run), "")) for run in read["run"]]
        )
        caption += " Run counts the rows of data from 1. Row is where to find it in your table."
    exhibits.table("worst_rows", worst, caption, HEADINGS | names | {"row": "Row"}, for_readers=read)


def _seed_sentences(results: Results) -> Iterator[str]:
    """The same network on the same question has another figure where it is run with many seeds."""
    own = results.table("validation.csv").query("model == 'paper'").set_index(["scheme", "response"])["rmse"]
    for name, (test, repeats, settings) in results.study.experiments.items():
        scheme = results.units.named(test)
        if repeats == 1 or settings[0].columns or scheme not in list(results.questions):
            continue
        question = results.questions[scheme]
        for response, seeds in results.table(f"{name}/scores.csv").groupby("response", sort=False)["rmse"]:
            if (scheme, response) in own:
                yield (
                    f"{results.label(response)}, for {question[0].lower()}{question[1:]}: the study's own "
                    "network is fitted here with one seed, and has an RMSE of "
                    f"{results.amount(response, own[scheme, response], 2)}. Over {repeats} seeds, in "
                    "leave-one-out cross-validation, its median RMSE is "
                    f"{results.amount(response, seeds.median(), 2)} (best seed {number(seeds.min(), 2)}, "
                    f"worst {number(seeds.max(), 2)})."
                )


def add_models(results: Results, exhibits: Exhibits) -> None:
    scores, responses, questions = results.table("validation.csv"), results.outputs, results.questions
    compared = [MODELS[code] for code in MODELS if code in set(scores["model"])]
    legend = "; ".join(f"“{name}” is {text}" for name, text in compared if text)
    exhibits.paragraphs(_seed_sentences(results))
    ways = {v: stated(results, v.name) for v in responses}
    named = scores.assign(model=scores["model"].replace(MODEL_NAMES))
    figure = model_errors(named, {v: (own.measure, own.axis) for v, own in ways.items()}, questions)
    exhibits.figure("models", figure, "Each model's error, as measured on the same held-out runs.")
    table = _described(scores, results).drop(columns=["coverage", "n", "method"])
    caption = f"Each model on the same held-out runs. {legend}.{_legends(table)}"
    if any(scalar.span.is_open.any() for scalar in results.data.scalars):
        caption += " Where a result is only a bound, the other models treat it as an exact value."
    exhibits.table(
        "models", table, caption, HEADINGS | MEASURED, RELATIVE, {"r2": 5}, wording={"model": MODEL_NAMES}
    )
    terms = [
        (model.variable.name, *term)
        for model in results.model.outputs
        for term in kind_of(model).describe(model, len(results.data.inputs))
    ]
    table = pd.DataFrame(terms, columns=["response", "term", "weight"])
    caption = "The recommended model, as fitted to all rows, is the weighted sum of these models."
    headings = HEADINGS | {"term": "Model", "weight": "Weight"}
    words = {term: in_words(term) for term in table["term"]}
    exhibits.table("blend", table, caption, headings, digits={"weight": 2}, wording={"term": words})
