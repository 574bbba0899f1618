"""The report's part on an outer array: each noise factor's effect, and the control levels that damp it."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from tundish.common.rounding import tied
from tundish.common.wording import counted, number, percent, series
from tundish.doe.classical.analysis import Analysis, joined
from tundish.doe.classical.damping import Damping, NoiseEffect, noise_effects
from tundish.doe.classical.fit import SIGNIFICANT
from tundish.doe.classical.pictures import MOST_PAIRS
from tundish.plots import classical
from tundish.report.columns import LEAST_P
from tundish.report.exhibits import Exhibits
from tundish.report.formats import labelled
from tundish.report.results import HEADINGS, Results

_MOST_NAMED = 2  # control factors, for one noise factor


def tested(p: float) -> str:
    return "not tested" if np.isnan(p) else f"p < {LEAST_P}" if p < LEAST_P else f"p = {number(p, 2)}"


def _size(results: Results, name: str, found: NoiseEffect) -> str:
    noise, response = found.noise, results.label(name)
    start = f"The noise factor {results.label(noise.name)}"
    if not found.effect:
        return f"{start} does not move {response} on average."
    size = results.amount(name, abs(found.effect))
    if len(noise.levels) == 2:
        low, high = map(noise.text, noise.levels)
        unit = f" {results.variable(noise.name).unit}".rstrip() * noise.numeric
        verb = "raises" if found.effect > 0 else "lowers"
        moves = f"{verb} {response} by {size} on average, from {low} to {high}{unit}"
    else:
        moves = f"moves {response} by {size} on average, over its {len(noise.levels)} levels"
    return f"{start} {moves} ({percent(found.contribution, 3)} of the variation, {tested(found.p)})."


def _damped(results: Results, name: str, damping: Damping) -> str:
    effects, control = damping.effects, damping.control
    least, most = (
        (
            results.amount(name, effects[level]),
            results.amount(control.name, level, 4) if control.numeric else control.text(level),
        )
        for level in (tied(effects.abs()).idxmin(), tied(effects.abs()).idxmax())
    )
    label = control.variable.display_name
    return (
        f"Its effect is least at {label} = {least[1]}: {least[0]}, against {most[0]} at {most[1]} "
        f"({tested(damping.p)})."
    ) + f" It changes sign within the range of {label}." * bool(
        control.numeric and effects.min() < 0 < effects.max() and damping.p < SIGNIFICANT
    )


def noise_sentences(results: Results, analysis: Analysis) -> Iterator[str]:
    """For the summary too. Without a significant interaction, the largest that has no test is named."""
    name = analysis.response.name
    for found in noise_effects(analysis):
        named = [each for each in found.dampings if each.p < SIGNIFICANT][:_MOST_NAMED]
        named = named or [each for each in found.dampings if each.is_notable][:1]
        none = ["No control factor is shown to damp it."] * (not named)
        yield " ".join([_size(results, name, found), *(_damped(results, name, d) for d in named), *none])


def noise_cautions(results: Results, analysis: Analysis) -> Iterator[str]:
    if not (plot := analysis.split_plot):
        return
    yield (
        "The ANOVA is that of a split plot. Control factors are tested against the error between runs, and "
        "noise factors and their interactions against the residual within runs. The equation, the residuals' "
        "figure and the bars of the level means are those of the runs' means."
    )
    if not analysis.fit.spare:
        pooling = " The ANOVA of the runs' means pools the weakest to test the others."
        has_one = bool(analysis.is_array and analysis.experiment.pattern and analysis.means)
        yield "The control factors use up the runs, so they have no F or p." + pooling * has_one
    if plot.model.pooled:
        yield (
            "The interactions with noise would leave no residual, so the pooled ones serve as that, and are "
            "not tested. A large one makes the noise factors' p too large. A second reading under one noise "
            "condition would test them."
        )
    if plot.lacking:
        yield (
            f"The outer array lacks {counted(plot.lacking, 'reading')}. The fit within the runs stands "
            "in for what is lost, in the runs' means, the S/N ratios and the response tables."
        )
    if left := [term.name(plot.axes) for term in plot.wanted if term not in plot.unpooled.terms]:
        names = series([labelled(name, results.variables) for name in left], 6)
        yield f"The ANOVA has no room for {names}. Any such effect is in the residual within runs."


def _table(analysis: Analysis) -> pd.DataFrame | None:
    rows = []
    for found in noise_effects(analysis):
        rows.append((found.noise.name, "", "", found.effect, "", found.p))
        for damping in found.dampings:
            control, effects = damping.control, damping.effects
            least = tied(effects.abs()).idxmin() if damping.is_notable else None
            for k, (level, effect) in enumerate(effects.items()):
                marked, p = "yes" * bool(level == least), np.nan if k else damping.p
                rows.append((found.noise.name, control.name, control.text(level), effect, marked, p))
    return pd.DataFrame(rows, columns=["source", "factor", "level", "effect", "least", "p"]) if rows else None


def add_noise(results: Results, exhibits: Exhibits) -> None:
    if not len(table := joined(results.analyses, _table)):
        return
    names = {"source": "Noise factor", "factor": "Control factor", "level": "Level", "effect": "Effect"}
    caption = (
        "Each noise factor's effect on average, and at each level of each control factor. An effect is the "
        "fitted mean at the second level less that at the first, or the range over more levels, in the "
        "response's unit. P is the p-value of the noise factor, and then of each interaction. The level at "
        "which the effect is least is marked, unless the interaction is negligible."
    )
    names |= {"least": "Least here", "p": "P"}
    exhibits.table("noise_effects", table, caption, HEADINGS | names, p_values=["p"])
    for analysis in results.analyses:
        response = analysis.response
        found = [(each.noise, damping) for each in noise_effects(analysis) for damping in each.dampings]
        if found := sorted(found, key=lambda pair: -pair[1].contribution)[:MOST_PAIRS]:
            pairs = [(results.variable(noise.name), d.control.variable, d.means) for noise, d in found]
            caption = (
                f"{response.display_name}: fitted means by noise and control factor, the strongest "
                "interaction first. The flattest line is the level that damps the noise most."
            )
            figure = classical.interactions(pairs, response.title)
            exhibits.figure(results.file_name("control_by_noise", response), figure, caption)
