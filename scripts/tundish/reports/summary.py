"""summary.txt, which `tundish run` also prints: what a user must know even without opening the report."""

from tundish.reports.accuracy import error_lead
from tundish.reports.bad_news import alarms, cautions
from tundish.reports.calibration import calibration_sentences
from tundish.reports.curves import bound_sentences
from tundish.reports.decisions import optimum_sentences
from tundish.reports.design import design_sentences
from tundish.reports.results import Results
from tundish.reports.scatter import risks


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
        sentences += [*optimum_sentences(results), *cautions(results)]
    sentences += [risk.sentence for risk in risks(results)]
    return "".join(f"{sentence}\n" for sentence in dict.fromkeys(sentences))
