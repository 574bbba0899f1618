"""The report's first screen: what the study predicts, how wrong that is, what matters and what is best."""

from collections.abc import Iterator

import pandas as pd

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
from tundish.report.shares import block_label, ranked_shares
from tundish.report.taguchi import best_sentences
from tundish.report.window import window_sentences
from tundish.report.wrongness import stated
from tundish.validation.skill import headline_scores

MOST_RESPONSES, MOST_INPUTS, NAMED_INPUTS = 4, 5, 4
NOTABLE, VAGUE = 0.1, 0.5  # a share of the variance, and the width of a share's interval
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
        yield f"For {question[0].lower()}{question[1:]}, expect to be off by about {errors}."
    yield from [text for v, text in briefs.items() if v.outcome][:MOST_RESPONSES]


def _caveat(results: Results, ranked: pd.DataFrame, count: int) -> str:
    """On the first `count` shares. A set's interval starts at 0 however sure its share is."""
    is_wide = ranked["total_high"] - ranked["total_low"] > VAGUE
    if not len(vague := ranked[:count][(is_wide & (ranked["together"].isna() | is_wide.all()))[:count]]):
        return ""
    low, high = (percent(round(end, 2)) for end in (vague["total_low"].min(), vague["total_high"].max()))
    whose = "each share" if count > 1 else "the share"
    if len(vague) < count:
        whose = f"the share of {series([block_label(results, name) for name in vague['input']])}"
    return f" That is uncertain: {whose} could lie anywhere from {low} to {high}."


def _matters(results: Results, shares: pd.DataFrame) -> Iterator[str]:
    of_what = " of its variance"  # said of the first share only
    most, names_a_set = 3 if len(results.outputs) < 3 else 2, False
    for response in results.outputs[:MOST_RESPONSES]:
        ranked = shares[shares["response"] == response.name]
        if ranked.empty:
            yield f"The data cannot say what drives {response.display_name}."
            continue
        leading = ranked[: max(min(int((ranked["total"] >= NOTABLE).sum()), most), 1)]
        names_a_set |= leading["together"].notna().any()
        parts = []
        for row in leading.itertuples():
            parts.append(f"{block_label(results, row.input)} ({percent(round(row.total, 2))}{of_what})")
            of_what = ""
        caveat = _caveat(results, ranked, len(leading))
        yield f"{response.display_name} depends most on {series(parts)}.{caveat}"
    if names_a_set:
        yield "Inputs joined by + move together in the table, so they count as one."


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
    leading = shares.loc[shares["response"].isin([v.name for v in held_out]), "input"].unique()
    inputs = {
        name: results.variables[name].title if name in results.variables else block_label(results, name)
        for name in leading[:MOST_INPUTS]
    }
    totals = shares.pivot(index="input", columns="response", values="total")
    totals = totals.reindex(index=list(inputs), columns=[v.name for v in held_out]).rename(index=inputs)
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
    exhibits.figure("overview", overview(held_out, totals, results.decades), caption)


def add_overview(results: Results, exhibits: Exhibits) -> None:
    shares = ranked_shares(results.table("sensitivity.csv", ["together"])).dropna(subset="total")
    shares = shares[~shares["response"].isin(results.unskilled)]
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
