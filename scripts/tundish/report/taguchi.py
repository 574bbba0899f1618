"""The report's Taguchi tables: the runs, response tables, the ANOVA of S/N, and the best levels."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from tundish.common.wording import in_one_notation, percent, series
from tundish.data.dataset import as_frame
from tundish.doe.classical.analysis import Analysis, joined
from tundish.doe.classical.fit import CONFIDENCE, PURE_ERROR, STRATA, WITHIN_RUNS, accounted_for, anova_table
from tundish.doe.classical.levels import ranked_deltas
from tundish.doe.classical.taguchi import Additive
from tundish.report.exhibits import Exhibits
from tundish.report.formats import labelled
from tundish.report.results import HEADINGS, Results

_ANOVA = {"source": "Source", "df": "DF", "ss": "Adj SS", "ms": "Adj MS", "f": "F", "p": "P"}
_ANOVA |= {"contribution": "Contribution", "pooled": "Pooled into error", "aliases": "Aliased with"}
_FIGURES = {"mean": "Mean", "sn": "S/N (dB)"}
_DIGITS = dict.fromkeys(("ss", "ms", "mean", "mean_low", "mean_high", "sn", "delta"), 5)
_INTERACTING = 0.1  # of the total sum of squares


def overlap_sentences(
    results: Results, tables: Mapping[str, pd.DataFrame], gap: float = 5e-4
) -> Iterator[str]:
    """Why the contributions to a response do not add up, if they miss by more than `gap`."""
    wholes = {name: accounted_for(table) for name, table in tables.items()}
    for is_less, cause in (
        (True, "variation that either of two terms could explain is credited to neither"),
        (False, "effects that partly cancel in these runs count in full"),
    ):
        missing = {k: own for k, own in wholes.items() if own and abs(own - 1) > gap and (own < 1) == is_less}
        if missing:
            first, *others = ((results.label(name), percent(own, 4)) for name, own in missing.items())
            sums = series([" add up to ".join(first), *(f"those to {name} to {own}" for name, own in others)])
            yield (
                f"With the error, the contributions to {sums}. "
                f"The runs do not vary the terms independently, and {cause}."
            )


def _with_full_aliases(results: Results, table: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    """For readers, with a sentence for the partial ones, of which an array has dozens."""
    if "aliases" not in table:
        return table, ""
    aliases = {analysis.response.name: analysis.aliases for analysis in results.analyses}
    own = [aliases[row.response].get(row.source) if row.aliases else None for row in table.itertuples()]
    full = [[labelled(name, results.variables) for name in each.wholly] if each else [] for each in own]
    cells = [series(names, 4) if names else "" for names in full]
    partial = (
        " Some terms are partly aliased with interactions that are not in the model, so part of their "
        "effects may be due to those. The CSV file names the closest."
    ) * any(each.partly for each in own if each)
    return table.assign(aliases=cells) if any(cells) else table.drop(columns="aliases"), partial


def anova_exhibit(results: Results, exhibits: Exhibits, name: str, table: pd.DataFrame, caption: str) -> None:
    """Without the columns that would be empty."""
    caption += (
        " DF: degrees of freedom. Adj SS and Adj MS: adjusted sum of squares and mean square. "
        "A contribution is Adj SS over the total."
    )
    parts = ["the pooled terms"] * bool(table["pooled"].any())
    errors = {*table.loc[table["term"] == "", "source"]}
    if WITHIN_RUNS.error in errors:
        caption += " Each term is tested against the first error or residual below it."
        parts += ["the two rows under it, where it is split"] * bool({s.repeats for s in STRATA} & errors)
    else:
        parts += ["lack of fit", "pure error"] * (PURE_ERROR in errors)
    if parts:
        caption += f" The error includes {series(parts)}."
    own = {str(response): rows for response, rows in table.groupby("response", sort=False)}
    caption = " ".join([caption, *overlap_sentences(results, own)])
    idle = [column for column in ("pooled", "aliases") if column in table and not table[column].any()]
    kept = [column for column in _ANOVA if column in table and column not in idle]
    table = table.assign(pooled=np.where(table["pooled"], "yes", ""))[["response", *kept]]
    read, partial = _with_full_aliases(results, table)
    exhibits.table(
        name,
        table,
        caption + partial,
        HEADINGS | _ANOVA,
        ["contribution"],
        _DIGITS,
        p_values=["p"],
        for_readers=read,
    )


def best_sentences(results: Results, analysis: Analysis) -> Iterator[str]:
    if analysis.best is None or not analysis.means or not analysis.experiment.pattern:
        return
    name, mean = analysis.response.name, analysis.means.predicted(analysis.best)
    interval = f"{results.rounded(name, mean['low'], 4)} to {results.amount(name, mean['high'], 4)}"
    confirming = f" A confirmation run should give {interval} ({CONFIDENCE:.0%} prediction interval)."
    if analysis.is_unlike_the_runs([mean["low"], mean["high"]]) and not analysis.is_unlike_the_runs(
        mean["predicted"]
    ):
        confirming += " That interval crosses zero and no run did, so the additive model is only rough here."
    yield (
        f"The best levels for {results.label(name)} ({analysis.goal} is better) are "
        f"{results.setting(analysis.best)}. The additive model predicts "
        f"{results.amount(name, mean['predicted'], 4)} there."
    ) + confirming * bool(np.isfinite(mean["low"]))
    if analysis.is_unlike_the_runs(mean["predicted"]):
        yield "No run gave a value of that sign, so the effects may not add there. Make that run to find out."
    crossed = analysis.anova.query(f"term == 'interaction' and contribution > {_INTERACTING}")
    if len(crossed) and analysis.settings.interactions is None:
        left_out = ", ".join(labelled(source, results.variables) for source in crossed["source"])
        yield (
            f"That model leaves out {left_out}, which is large, so other levels may be "
            "better. To take it in, list it under `anova.interactions`."
        )


def _response_table(analysis: Analysis, column: str) -> pd.DataFrame:
    """Levels by number, as Minitab prints them."""
    levels = analysis.levels.assign(place=analysis.levels.groupby("factor").cumcount() + 1)
    deltas = ranked_deltas(levels, column).set_index("factor").astype(float)
    wide = levels.pivot(index="place", columns="factor", values=column)[deltas.index]
    table = pd.concat([wide.rename(index=str), deltas.T.rename(index=str.title)])
    table.insert(0, "Level", table.index, allow_duplicates=True)
    return table


def _level_text(level: float | str) -> str:
    return level if isinstance(level, str) else f"{level:.10g}"


def _level_texts(table: pd.DataFrame) -> pd.Series:
    """For readers, with one notation for each factor."""

    def texts(levels: pd.Series) -> list[str]:
        own = [*map(_level_text, levels)]
        return own if isinstance(levels.iloc[0], str) else in_one_notation(own)

    return table["level"].astype(object).groupby(table["factor"].to_numpy()).transform(texts)


def _by_level_value(analysis: Analysis, column: str) -> pd.DataFrame:
    """The response table for readers. A factor's delta and rank stand in its first row."""
    levels, deltas = analysis.levels, ranked_deltas(analysis.levels, column)
    table = levels[["factor", "level", column]].merge(deltas, "left", "factor")
    later = table["factor"].duplicated()
    return table.assign(
        level=_level_texts(table),
        **{name: table[name].astype(float).mask(later) for name in ("delta", "rank")},
    ).assign(factor=table["factor"].mask(later, ""))


def _add_by_response(results: Results, exhibits: Exhibits, analysis: Analysis) -> None:
    response, runs, factors = analysis.response, analysis.runs, analysis.experiment.factors
    name, inputs = response.display_name, [results.data.inputs[k] for k in factors]
    unit = f" ({response.unit})" if response.unit else ""
    figures = runs.table.dropna(axis=1, how="all").reset_index(drop=True)
    if {"sd", "sn"} & {*figures}:
        table = pd.concat([as_frame(inputs, runs.x[:, factors]), figures], axis=1)
        names = _FIGURES | {"n": "Readings", "mean": f"Mean{unit}", "sd": f"Standard deviation{unit}"}
        exhibits.table(results.file_name("runs", response), table, f"{name} in each run.", names, (), _DIGITS)
    ratios = f"signal-to-noise ratios ({analysis.goal} is better)"
    for column, stem, what in (("mean", "response_means", "means"), ("sn", "response_sn", ratios)):
        if analysis.levels[column].notna().all():
            caption = (
                f"{name}: response table of {what}. Delta is the range over a factor's levels, and rank 1 "
                "has the largest."
            )
            own = " (dB)" if column == "sn" else unit
            names = HEADINGS | {"mean": f"Mean{unit}", "sn": _FIGURES["sn"], "delta": f"Delta{own}"}
            exhibits.table(
                results.file_name(stem, response),
                _response_table(analysis, column),
                caption,
                names | {"level": "Level", "rank": "Rank"},
                digits=_DIGITS,
                for_readers=_by_level_value(analysis, column),
            )


def _pooled_anova(model: Additive | None) -> pd.DataFrame | None:
    return model and anova_table(model.kept, model.pooled)


def _predictions(analysis: Analysis) -> pd.DataFrame | None:
    if (best := analysis.best) is None:
        return None
    models = {"mean": analysis.means, "sn": analysis.ratios}
    return pd.DataFrame(
        {"of": _FIGURES[of], **model.predicted(best)} for of, model in models.items() if model
    )


def _best_levels(analysis: Analysis) -> pd.DataFrame | None:
    if (best := analysis.best) is None:
        return None
    axes = [(analysis.experiment.axes[k], best[k]) for k in analysis.experiment.factors]
    rows = [(axis.name, np.searchsorted(axis.levels, at) + 1, axis.text(at)) for axis, at in axes]
    return pd.DataFrame(rows, columns=["factor", "level", "value"])


def _interval(of: str, prefix: str = "") -> dict[str, str]:
    return {prefix + end: f"{of}, {CONFIDENCE:.0%} {end}" for end in ("low", "high")}


def add_taguchi(results: Results, exhibits: Exhibits) -> None:
    analyses = results.analyses
    levels = joined(analyses, lambda analysis: analysis.shown_levels).dropna(axis=1, how="all")
    for_readers = _level_texts(levels.reset_index(drop=True)).to_numpy()
    levels["level"] = [*map(_level_text, levels["level"])]
    names = HEADINGS | _FIGURES | {"level": "Level", "n": "Rows", "over": "S/N taken over"}
    names |= _interval("Mean", "mean_")
    figures = ["fitted means"] * ("mean" in levels) + ["signal-to-noise ratios"] * ("sn" in levels)
    shown = levels if (levels["over"] == "level").any() else levels.drop(columns="over")
    if figures:
        caption = f"{series(figures).capitalize()} by level."
        caption += " The means and their confidence limits are in the response's unit." * ("mean" in levels)
        order = [column for column in shown if column not in ("sn", "n", "over")]
        read = shown[[*order, *shown.columns.difference(order, sort=False)]].assign(level=for_readers)
        exhibits.table("level_means", shown, caption, names, digits=_DIGITS, for_readers=read)
    if "sn" in levels:
        names = HEADINGS | {"goal": "Better is", "delta": "Delta (dB)", "rank": "Rank"}
        table = joined(analyses, lambda analysis: analysis.deltas() if analysis.goal else None)
        caption = (
            "Delta is the range of a factor's signal-to-noise ratios over its levels. Rank 1 is the largest."
        )
        exhibits.table("signal_to_noise", table, caption, names)
    arrays = [analysis for analysis in analyses if analysis.is_array and analysis.experiment.pattern]
    for analysis in arrays:
        _add_by_response(results, exhibits, analysis)

    # With one reading and an error to test against, the means' ANOVA would repeat the first.
    distinct = [a for a in arrays if a.runs.table["n"].max() > 1 or not a.fit.spare]
    for name, what, table in (
        ("anova_sn", "S/N ratios", joined(arrays, lambda analysis: _pooled_anova(analysis.ratios))),
        ("anova_means", "means", joined(distinct, lambda analysis: _pooled_anova(analysis.means))),
    ):
        if len(table):
            caution = " The weakest terms are pooled, which makes F too large and P too small."
            caption = f"Analysis of variance of the runs' {what}." + caution * bool(table["pooled"].any())
            anova_exhibit(results, exhibits, name, table, caption)
    if len(table := joined(arrays, _best_levels)):
        names, read = HEADINGS | {"value": "Best level"}, table.drop(columns="level")
        exhibits.table("best_levels", table, "The best level of each factor.", names, for_readers=read)
        names = {"of": "Quantity", "predicted": "Predicted", "unpooled": "Without the pooled terms"}
        names |= _interval("True mean", "mean_") | _interval("One more run")
        caption = (
            "The prediction at the best levels, from adding up their effects. Picking the best levels makes "
            "it optimistic, so confirm it by a run."
        )
        table = joined(arrays, _predictions)
        exhibits.table("prediction", table, caption, HEADINGS | names, digits=dict.fromkeys(names, 5))
