"""The report's part on a designed experiment: its name, its ANOVA and the figures of its effects."""

import json
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from tundish.common.rounding import tied
from tundish.common.wording import counted, listed, percent, series
from tundish.doe.classical.analysis import Analysis, joined
from tundish.doe.classical.fit import CONFIDENCE, LACK_OF_FIT, SIGNIFICANT
from tundish.doe.classical.model import RUNS_A_COEFFICIENT
from tundish.doe.classical.pictures import effects_of, interactions_of, normal_scores
from tundish.plots import classical
from tundish.report.exhibits import Exhibits
from tundish.report.formats import labelled
from tundish.report.noise import add_noise, noise_cautions, noise_sentences, tested
from tundish.report.results import Results
from tundish.report.surfaces import add_equations, stationary_sentences
from tundish.report.taguchi import add_taguchi, anova_exhibit, best_sentences, overlap_sentences

MOST_FACTORS = 20  # in one figure
NOTICEABLE = 0.05  # a gap in the sum of the contributions that the summary mentions too


def _is_named(results: Results, analysis: Analysis) -> bool:
    """Planned runs that are no known design, as a hypercube's, are described under Methods."""
    return bool(analysis.experiment.pattern or not results.study.factors)


def design_naming(analysis: Analysis) -> Iterator[str]:
    experiment = analysis.experiment
    pattern, count = experiment.pattern, max(experiment.readings.values(), default=1)
    if not pattern:
        yield "The table is a small experiment of no standard design."
        return
    axes = (experiment.axes[k] for k in experiment.blocks)
    blocks = [f", in {len(axis.levels)} blocks by {axis.variable.display_name}" for axis in axes]
    word = "and" if ", with" in pattern.title else "with"
    readings = f", {word} {count} readings of each run" * (count > 1)
    readings += " under an outer array" * bool(experiment.outer)
    article = "an" if pattern.title[0] in "L8" else "a"
    yield f"The design is {article} {pattern.title}{''.join(blocks)}{readings}."
    if added := experiment.added:
        yield f"It does not include {listed('run', added)}, which only the recommended model uses."


def _leading(analysis: Analysis) -> pd.DataFrame:
    terms = analysis.anova[analysis.anova["term"] != ""]
    return terms.sort_values("contribution", ascending=False, kind="stable", key=tied)


def _share(results: Results, analysis: Analysis, source: str, contribution: float) -> str:
    aliases = analysis.aliases[source].wholly if source in analysis.aliases else []
    others = [labelled(name, results.variables) for name in aliases]
    aliased = f" (aliased with {series(others, 3)})" if others else ""
    return f"{labelled(source, results.variables)} {percent(contribution, 3)}{aliased}"


def _goal_request(results: Results, analyses: Sequence[Analysis]) -> Iterator[str]:
    if names := [a.response.name for a in analyses if not a.goal and a.is_array]:
        goals = ", ".join(f"{json.dumps(name, ensure_ascii=False)}: larger" for name in names)
        yield (
            f"For S/N ratios and the best levels, say whether {series([*map(results.label, names)])} "
            "should be larger, smaller or nominal. "
            f"For example, add `signal_to_noise: {{{goals}}}` to the study."
        )


def _too_few(analysis: Analysis) -> Iterator[str]:
    if analysis.runs_lacking:
        count = len(analysis.experiment.settings)
        yield (
            f"There is no ANOVA. The runs are scattered, with no levels in common. For such runs, Tundish "
            f"asks for {RUNS_A_COEFFICIENT} settings for each coefficient of the ANOVA's equation. A "
            f"straight line in each factor then takes {count + analysis.runs_lacking}, "
            f"and there are {count}. "
            "“What matters” has the effects by the recommended model."
        )


def _refusals(results: Results) -> Iterator[str]:
    analyses = {analysis.response.name: analysis for analysis in results.candidate_analyses}
    yield from results.said_of(results.candidate_analyses, _too_few)
    for name in results.planned.response_names:
        if not (analysis := analyses.get(name)):
            rows = counted(len(results.planned.given(name).runs), "row")
            yield f"{results.label(name)} has no ANOVA. It was measured in {rows}, which make no design."
        elif (words := analysis.response.outcome) and not analysis.runs_lacking:
            yield (
                f"{results.label(name)} has no ANOVA, level means or equation, since it is an outcome "
                f"({words[0]} or {words[1]}), not a number. “What matters” has the effects on its chance."
            )
        elif analysis.bounds and not analysis.runs_lacking:
            yield (
                f"{results.label(name)} has no ANOVA, level means or equation, since "
                f"it is only a bound in {analysis.bounds} of {len(analysis.experiment.data.runs)} runs. "
                "Taken for values, bounds would distort every effect."
            )


def design_sentences(results: Results, every_refusal: bool = False) -> Iterator[str]:
    """For the summary too, which is silent on a hypercube unless it has noise factors."""
    if not results.candidate_analyses:
        if results.study.outer_array:
            yield "The noise factors' effects are not given, since the table is no design and has no ANOVA."
        return
    is_named = partial(_is_named, results)
    yield from results.said_of(results.candidate_analyses, lambda a: design_naming(a) if is_named(a) else ())
    if every_refusal or results.study.outer_array or any(map(is_named, results.candidate_analyses)):
        yield from _refusals(results)
    for analysis in results.analyses:
        if is_named(analysis):
            name, leading = analysis.response.name, _leading(analysis).head(3).itertuples()
            shares = [_share(results, analysis, row.source, row.contribution) for row in leading]
            yield f"The largest contributions to {results.label(name)}: {', '.join(shares)}."
            yield from overlap_sentences(results, {name: analysis.anova}, NOTICEABLE)
            yield from stationary_sentences(results, analysis)
            yield from best_sentences(results, analysis)
        yield from noise_sentences(results, analysis)
    yield from _goal_request(
        results, [analysis for analysis in results.analyses if analysis.experiment.pattern]
    )


def _error_cautions(results: Results, analysis: Analysis) -> Iterator[str]:
    yield from noise_cautions(results, analysis)
    if analysis.model.pooled:
        yield "No run is repeated, so the pooled interactions serve as the error, and are not tested."
    if not analysis.fit.spare and not analysis.split_plot:
        yield "The design is saturated: it leaves no degrees of freedom for the error, and so no F or p."
    if analysis.experiment.readings and not analysis.experiment.outer:
        yield (
            "Each reading counts as an observation. If a run's readings are of one specimen, they understate "
            "the error: then go by the ANOVA of the runs' means."
        )


def _cautions(results: Results) -> Iterator[str]:
    yield from results.said_of(results.analyses, partial(_error_cautions, results))
    if results.units.layout.groups is not None:
        yield "Rows of one curve or group are not independent, so the p-values are too small."
    for analysis in results.analyses:
        if not analysis.means_hold and not analysis.lacks_centre:
            yield (
                f"No level means of {results.label(analysis.response.name)} are shown. The ANOVA's "
                "polynomial follows it so poorly that some have a sign that no run had. "
                "Go by “What matters”."
            )
        misfit = analysis.anova.query(f"source == '{LACK_OF_FIT}' and term == ''")["p"]
        if len(misfit) and misfit.iloc[0] < SIGNIFICANT:
            yield (
                f"The ANOVA's model of {analysis.response.display_name} lacks fit "
                f"({tested(misfit.iloc[0])}): repeated runs agree better with one another than with it."
            )


def _add_figures(results: Results, exhibits: Exhibits, analysis: Analysis) -> None:
    response, fit = analysis.response, analysis.fit
    name = response.display_name

    def add(stem: str, figure: Figure, caption: str) -> None:
        exhibits.figure(results.file_name(stem, response), figure, f"{name}: {caption}")

    if analysis.means_hold:
        effects = list(effects_of(analysis, "mean"))[:MOST_FACTORS]
        caption = "the fitted mean at each level, with the other factors averaged or at their centre."
        caption += " The dashed line is the overall mean."
        caption += f" The bars are {CONFIDENCE:.0%} confidence intervals." * bool(fit.spare)
        add("main_effects", classical.main_effects(effects, response.title, fit.mean), caption)
    if analysis.levels["sn"].notna().all():
        effects = list(effects_of(analysis, "sn"))[:MOST_FACTORS]
        figure = classical.main_effects(effects, "S/N ratio (dB)", analysis.levels["sn"].mean())
        caption = (
            f"the signal-to-noise (S/N) ratio at each level, for a response where {analysis.goal} is better. "
            "A higher ratio is always better. The dashed line is the overall mean."
        )
        add("signal_to_noise", figure, caption)
    if not _is_named(results, analysis):
        return
    caption = "each term's contribution, which is its share of the total sum of squares in the ANOVA."
    terms = _leading(analysis).head(MOST_FACTORS)
    terms["source"] = [labelled(source, results.variables) for source in terms["source"]]
    add("effects_ranked", classical.ranked_effects(terms, name, SIGNIFICANT), caption)
    if not analysis.lacks_centre and (pairs := list(interactions_of(analysis))):
        caption = (
            f"fitted means for {counted(len(pairs), 'pair')} of factors. Parallel lines mean no interaction."
        )
        add("interactions", classical.interactions(pairs, response.title), caption)
    if len(ordered := np.sort(fit.standardised_residuals)):
        scores = normal_scores(len(ordered))
        caption = (
            "the ANOVA's residuals (actual less fitted). They should follow the line in the normal "
            "probability plot on the left, and show no pattern on the right."
        )
        add(
            "anova_residuals",
            classical.residuals(ordered, scores, fit(fit.x), fit.result.resid, response),
            caption,
        )


def add_design(results: Results, exhibits: Exhibits) -> None:
    exhibits.paragraphs(design_sentences(results, every_refusal=True))
    if not (analyses := results.analyses):
        return
    exhibits.paragraphs(_cautions(results))
    caption = "Analysis of variance (ANOVA)."
    anova_exhibit(results, exhibits, "anova", joined(analyses, lambda analysis: analysis.anova), caption)
    for analysis in analyses:
        _add_figures(results, exhibits, analysis)
    add_noise(results, exhibits)
    add_taguchi(results, exhibits)
    add_equations(results, exhibits, [analysis for analysis in analyses if _is_named(results, analysis)])
