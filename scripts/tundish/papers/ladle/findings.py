"""The ladle paper's claims, and what they come to."""

from collections.abc import Mapping, Sequence
from functools import partial

from tundish.common.wording import counted, percent
from tundish.papers.ladle import IN_PRINT, literature
from tundish.papers.ladle.contributions import table3
from tundish.papers.ladle.paper import RESULTS
from tundish.papers.ladle.printed_claims import printed_claims
from tundish.papers.ladle.study_claims import LadleResults, limit_claims, study_claims
from tundish.reproduction.alternatives import judged, with_alternatives
from tundish.reproduction.claims import FROM_PRINT, NOT_CHECKABLE, REPRODUCED, Claim, tally
from tundish.reproduction.folder import PaperFolder
from tundish.reproduction.recipes import departures, settings_of


def _from_print() -> str:
    table6, cells = literature.table6(), literature.table1_cells()
    counts, third = cells["agreement"].value_counts(), cells[cells["equation"] == 3]
    return (
        f"From the printed numbers alone, {table6['as_printed'].sum()} of Table 6's {len(table6)} rows "
        "follow in every cell from Eq. 11-13, the paper's guideline for the number of hidden nodes. Table 1 "
        f"applies six rules of thumb for that number. Of its {len(cells)} cells, "
        f"{counts.get(literature.SAME, 0)} follow, {counts.get(literature.ROUNDING, 0)} are off by rounding "
        f"only, and {counts.get(literature.DIFFERENT, 0)} differ. Rounding aside, the column of Eq. 3 agrees "
        f"with √(Ni + No) in {(third['as_sum'] != literature.DIFFERENT).sum()} of {len(third)} rows, and "
        f"with the printed √(Ni × No) in {(third['agreement'] != literature.DIFFERENT).sum()}. Ni and No are "
        "the numbers of inputs and outputs."
    )


def _contributions(results: LadleResults, labels: Mapping[str, str]) -> str:
    sets, ours = table3(results.anova).query("printed < 1"), results.guideline.set_index("response")["pf"]
    gaps = 100 * (sets["contribution"] - sets["printed"]).abs()
    complexity = "; ".join(
        f"{labels[row.response].lower()} {ours[row.response]:g}% (printed: {row.pf}%)"
        for row in IN_PRINT.table(5).itertuples()
    )
    caveat = (
        " The agreement is partly due to tuning: two assumed properties were chosen with Table 3 in view."
    )
    return (
        f"The inputs' contributions in our ANOVA differ from Table 3's by {gaps.mean():.1f} percentage "
        f"points on average, and by {gaps.max():.1f} at "
        f"most.{caveat if results.source == 'simulator' else ''} The paper's guideline goes by what it calls "
        f"PF: the percentage of the inputs that carry 90% of the main effects. Ours are: {complexity}."
    )


def _sizes(results: LadleResults, labels: Mapping[str, str], claims: Sequence[Claim]) -> str:
    checked = [claim for claim in claims if claim.where == "Table 4" and claim.verdict != NOT_CHECKABLE]
    met = sum(claim.verdict == REPRODUCED for claim in checked)
    errors, best = results.sweep.groupby(["response", "hidden"])["mre"].mean(), []
    for row in IN_PRINT.table(4).itertuples():
        own = errors[row.response].dropna()
        if len(own):
            best.append(
                f"{labels[row.response].lower()} {percent(own.min())} with {counted(own.idxmin(), 'node')} "
                f"(printed: at most {row.mre_percent:g}% with {row.lowest} to {row.highest})"
            )
    verdict = (
        f"At the printed hidden-layer sizes, our networks meet {met} of the {len(checked)} error limits "
        "of Table 4 that this run can check."
        if checked
        else "The configured sweep covers none of Table 4's ranges."
    )
    return f"{verdict} Our lowest mean relative errors at any size are: {'; '.join(best)}."


def _inputs(claims: Sequence[Claim]) -> str:
    parts = [
        f"{claim.claim.rpartition(':')[0].lower()} {claim.recomputed or NOT_CHECKABLE} "
        f"(printed: {claim.printed})"
        for claim in claims
        if claim.where == "Table 7"
    ]
    return (
        "Among Table 3's sets of inputs, the smallest that meets the paper's error tolerance has this many "
        f"inputs: {'; '.join(parts)}."
    )


def publish(folder: PaperFolder) -> None:
    results = LadleResults(folder.study.source, len(folder.data.runs), *map(folder.read, RESULTS))
    labels = folder.labels
    recipe = folder.study.experiments["sweep"].settings[0].recipe
    retrained = study_claims(results, labels)
    claims = with_alternatives([*printed_claims(), *retrained], judged(folder, partial(limit_claims, labels)))
    caveat = " So where a claim that depends on them differs, that says little about the authors' own data."
    findings = [
        f"{tally(claims)} {folder.origin}{'' if results.source == 'table' else caveat}",
        *departures(settings_of(recipe, ("trainer", "epochs", "min_grad", "goal")), IN_PRINT.stated()),
        _from_print(),
        _contributions(results, labels),
        _sizes(results, labels, retrained),
        _inputs(retrained),
    ]
    from_print = [claim.verdict == REPRODUCED for claim in claims if claim.basis == FROM_PRINT]
    gist = (
        f"The paper's own numbers confirm {sum(from_print)} of the {len(from_print)} claims that they can "
        "check."
    )
    folder.conclusions(findings, claims, f"{gist} {folder.origin}")
