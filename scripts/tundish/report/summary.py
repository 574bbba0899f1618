"""summary.txt, which `tundish run` also prints: what a user must know even without opening the report."""

from tundish.report.accuracy import error_lead
from tundish.report.bad_news import alarms, cautions
from tundish.report.calibration import calibration_sentences
from tundish.report.decisions import optimum_sentences
from tundish.report.design import design_sentences
from tundish.report.fidelity import basis_sentences
from tundish.report.incomplete import bound_sentences, gap_sentences
from tundish.report.meanings import response_meanings
from tundish.report.monotone import kept_sentences
from tundish.report.results import Results
from tundish.report.scatter import risks
from tundish.report.window import window_sentences


def summary_text(results: Results) -> str:
    sentences = [
        *alarms(results),
        *basis_sentences(results),
        *error_lead(results),
        *filter(None, [" ".join(response_meanings(results))]),
        *bound_sentences(results),
        *gap_sentences(results),
        *kept_sentences(results),
        *design_sentences(results),
    ]
    if results.study.calibrate or results.study.physics:
        sentences += calibration_sentences(results)
    if results.study.optimise:
        sentences += [*optimum_sentences(results), *cautions(results), *window_sentences(results)]
    sentences += [risk.sentence for risk in risks(results)]
    return "".join(f"{sentence}\n" for sentence in dict.fromkeys(sentences))
