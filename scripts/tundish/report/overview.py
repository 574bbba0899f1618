"""The report's first screen: what the study predicts, how wrong that is, what matters and what is best."""

import re
from collections.abc import Iterator

import pandas as pd

from tundish.common.rounding import tied
from tundish.common.wording import counted, percent, series
from tundish.plots.held_out import sides_of
from tundish.plots.overview import overview
from tundish.report.answer import best_setting, objective_spans
from tundish.report.bad_news import alarms, cautions
from tundish.report.calibration import calibration_sentences
from tundish.report.decisions import aim_of
from tundish.report.exhibits import Exhibits
from tundish.report.fidelity import basis_sentences
from tundish.report.incomplete import bound_sentences, gap_sentences
from tundish.report.meanings import kind_in_words, meaning_of
from tundish.report.results import Results
from tundish.report.scatter import risks
from tundish.report.taguchi import best_sentences
from tundish.report.window import window_sentences
from tundish.report.wrongness import stated
from tundish.validation.skill import headline_scores

MOST_RESPONSES, MOST_INPUTS, NAMED_INPUTS = 4, 5, 4
NOTABLE = 0.1  # a share of the variance
SOURCES = {"table": "in a table", "simulator": "of a simulator", "solver": "of a solver"}


def _predicts(results: Results) -> list[str]:
    """A line for each response, if there are few and there is more to say of them than a label."""
    data, kinds = results.data, {v: kind_in_words(results, v) for v in results.outputs}
    notes = {v: ", ".join(filter(None, [v.unit, kind])) for v, kind in kinds.items()}
    outputs = [v.display_name + f" ({note})" * bool(note) for v, note in notes.items()]
    few = len(data.inputs) <= NAMED_INPUTS
    inputs = series([v.title for v in data.inputs]) if few else counted(len(data.inputs), "input")
    runs = counted(len(data.runs), "run" if data.has_wholes or results.study.factors else "row")
    basis = f"The model is fitted to {runs} {SOURCES[results.study.source]}."
    basis = " ".join(basis_sentences(results)) or basis
    meanings = [meaning_of(results, v.name) for v in results.outputs]
    if any(meanings) and len(outputs) <= MOST_RESPONSES + 1:
        lines = [name + f": {text}" * bool(text) + "." for name, text in zip(outputs, meanings, strict=True)]
        return [*lines, f"From {inputs}. {basis}"]
    return [f"{series(outputs, MOST_RESPONSES + 1)}, from {inputs}. {basis}"]


def _errors(results: Results) -> Iterator[str]:
    scores = headline_scores(results.table("validation.csv"))
    briefs = {v: stated(results, v.name).in_brief(scores.loc[v.name]) for v in results.outputs}
    if parts := [text for v, text in briefs.items() if not v.outcome]:
        question, errors = next(iter(results.questions.values())), series(parts, MOST_RESPONSES + 1)
        shares = len(re.findall(r"\([\d.e+-]+%[;)]", errors))
        brackets = (
            "",
            " That percentage is the mean relative error.",
            " Percentages are mean relative errors.",
        )
        yield (
            f"For {question[0].lower()}{question[1:]}, expect to be off by about {errors}."
            + brackets[min(shares, 2)]
        )
    yield from [text for v, text in briefs.items() if v.outcome][:MOST_RESPONSES]


def _matters(results: Results, shares: pd.DataFrame) -> Iterator[str]:
    of_what = " of its variance"  # said of the first share only
    for name in shares.columns[:MOST_RESPONSES]:
        ranked = shares[name].dropna().sort_values(ascending=False, kind="stable", key=tied)
        if ranked.empty or name in results.unskilled:
            yield f"The data cannot say what drives {results.label(name)}."
            continue
        leading = ranked[: max(min(int((ranked >= NOTABLE).sum()), 3 if shares.shape[1] < 3 else 2), 1)]
        parts = []
        for own, share in leading.items():
            parts.append(f"{results.label(own)} ({percent(round(share, 2))}{of_what})")
            of_what = ""
        yield f"{results.label(name)} depends most on {series(parts)}."


def _best(results: Results) -> list[str]:
    if not results.study.optimise:
        found = [sentence for analysis in results.analyses for sentence in best_sentences(results, analysis)]
        return found[:2] or ["The study states no aim. Add `optimise` to it to have the best setting found."]
    optimum, best = results.optimum, ""
    if len(optimum) > 1:
        cases = series([results.label(name) for name in results.wanted.for_each] or [""])
        what = (
            f"settings, for different values of {cases}"
            if cases
            else "settings that trade one objective against another"
        )
        kind = " Each has been run." * results.study.searches
        best = f"There are {len(optimum)} best {what}. {objective_spans(results)}{kind}"
    elif len(optimum):
        best = best_setting(results)
    return [f"{aim_of(results)} {best or 'No setting was found.'}", *cautions(results)]


def _picture(results: Results, shares: pd.DataFrame, exhibits: Exhibits) -> None:
    points = results.held_out[results.held_out["scheme"] == results.units.headline]
    points = pd.concat([points, results.table("validation_curves.csv")]) if results.data.curves else points
    points = pd.concat([points, results.table("validation_fields.csv")]) if results.data.fields else points
    held_out = {v: points[points["response"] == v.name] for v in results.outputs[:MOST_RESPONSES]}
    leading = shares[[v.name for v in held_out]].drop(columns=results.unskilled, errors="ignore").max(axis=1)
    ranked = leading.dropna().sort_values(ascending=False, kind="stable", key=tied)
    inputs = [results.variables[name] for name in ranked.index]
    caption = "Predicted against actual values, for held-out runs: those that the model had not seen."
    if any(sides_of(own, v).any() for v, own in held_out.items()):
        caption += " At a ×, the actual value is only a bound."
    if any(v.outcome for v in held_out):
        caption += " For an outcome, runs with a similar predicted chance are grouped into one point."
    if inputs:
        caption += (
            " Below, each leading input's share of the variance. An interaction counts for each of its "
            "inputs, so the shares can add up to more than 100%."
        )
    exhibits.figure("overview", overview(held_out, shares, inputs[:MOST_INPUTS], results.decades), caption)


def add_overview(results: Results, exhibits: Exhibits) -> None:
    shares = results.table("sensitivity.csv").pivot(index="input", columns="response", values="total")
    shares = shares.reindex(columns=[v.name for v in results.outputs])
    for sentence in alarms(results):
        exhibits.add("alarm", text=sentence)
    answers = [
        ("It predicts", "data-notes", [*_predicts(results), *gap_sentences(results)]),
        ("How wrong it is", "error", [*_errors(results), *bound_sentences(results)]),
        ("What matters", "what-matters", list(_matters(results, shares))),
    ]
    if results.study.calibrate:
        answers.append(("Calibration", "calibration", calibration_sentences(results)))
    if results.study.optimise or not results.study.calibrate:
        detail = "what-is-best" if results.study.optimise else "main-effects-and-anova"
        answers.append(("What is best", detail, _best(results)))
    if window := window_sentences(results):
        answers.append(("How far it may move", "operating-window", window))
    if others := [risk.sentence for risk in risks(results) if not risk.is_alarm]:
        answers.append(("Under scatter", "under-scatter", others))
    for question, detail, sentences in answers:
        exhibits.add("answer", question=question, detail=detail, lines=sentences)
    _picture(results, shares, exhibits)
