"""summary.txt, which `tundish run` also prints: what a user must know even without opening the report."""

from tundish.analysis.verdicts import REFUTED
from tundish.reports.accuracy import error_lead
from tundish.reports.calibration import calibration_sentences
from tundish.reports.curves import bound_sentences
from tundish.reports.decisions import optimum_sentences, refutations
from tundish.reports.design import design_sentences
from tundish.reports.results import Results
from tundish.reports.search import reliability_sentences


def alarms(results: Results) -> list[str]:
    """A limit that a check run broke, or an answer with nothing left of it, comes before all else."""
    if not results.study.optimise:
        return []
    optimum = results.optimum
    if results.study.searches:
        return optimum_sentences(results, brief=True)[:-1] if optimum.empty else []
    refuted = optimum["verdict"] == REFUTED
    return refutations(results) if refuted.all() or not optimum.loc[refuted, "meets_limits"].all() else []


def summary_text(results: Results) -> str:
    sentences = [
        *alarms(results),
        *error_lead(results),
        *bound_sentences(results),
        *design_sentences(results),
    ]
    if results.study.calibrate or results.study.physics:
        sentences += calibration_sentences(results)
    if results.study.optimise:
        sentences += optimum_sentences(results, brief=True)
    if results.study.scatter:
        sentences += reliability_sentences(results)
    return "".join(f"{sentence}\n" for sentence in dict.fromkeys(sentences))
