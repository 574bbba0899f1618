"""The report's sections, in order, each with what it needs. The Snakefile imports this file."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from tundish.config.keys import Study

OVERVIEW, PANEL, OPEN_CHOICES = "Overview", "What if", "Open choices"
FINDINGS, CLAIMS = "Findings on the paper", "Claims"
PAPER_FIGURES, PAPER_TABLES = "Paper figures", "Paper tables"

_CALIBRATION = (
    "calibration.csv",
    "calibration_correlations.csv",
    "calibration_fit.csv",
    "work/calibration_notes.json",
)
_SCATTER = ("reliability.csv", "scatter.csv", "scatter_causes.csv", "work/scatter_curves.csv")
_VALIDATION = ("validation.csv", "validation_predictions.csv")


class Section(NamedTuple):
    title: str
    writer: str = (
        ""  # module.function in this package, of (results, exhibits). A paper or the page fills the rest
    )
    reads: Callable[[Study], Sequence[str]] = lambda study: ()  # besides the dataset, the folds and the model
    applies: Callable[[Study], object] = lambda study: True
    shown: bool = False  # it is open when the page is


def _experiment_files(study: Study) -> list[str]:
    summaries = [f"{name}/summary.csv" for name in ("sweep", "subsets") if name in study.experiments]
    return [*(f"{name}/scores.csv" for name in study.experiments), *summaries]


def _optimum_files(study: Study) -> list[str]:
    searched, scattered = ["search.csv"] * study.searches, ["reliability.csv"] * bool(study.scatter)
    return ["optimum.csv", "work/optimum_notes.json", *searched, *scattered]


def _driver_files(study: Study) -> list[str]:
    return [
        "sensitivity.csv",
        "importance.csv",
        "anova.csv",
        "work/effects.csv",
        "work/contours.csv",
        *_VALIDATION,
        *["sensitivity_along.csv", "work/curve_effects.csv"] * bool(study.curves),
    ]


def _setting_files(study: Study) -> list[str]:
    return [
        "next_runs.csv",
        *["optimum.csv"] * bool(study.optimise),
        *["work/confirm_runs.csv"] * bool(study.calibrate),
    ]


def _error_files(study: Study) -> list[str]:
    return [*_VALIDATION, *["validation_curves.csv"] * bool(study.curves)]


SECTIONS = (
    Section(OVERVIEW, "overview.add_overview"),  # it reads what the others do
    Section(PANEL, "settings.add_settings", _setting_files, shown=True),
    Section("What is best", "decisions.add_optimum", _optimum_files, lambda study: study.optimise),
    Section("Under scatter", "scatter.add_scatter", lambda study: _SCATTER, lambda study: study.scatter),
    Section(
        "Calibration",
        "calibration.add_calibration",
        lambda study: _CALIBRATION,
        lambda study: study.calibrate or study.physics,
    ),
    Section("Error", "accuracy.add_errors", _error_files),
    Section("What matters", "drivers.add_drivers", _driver_files),
    Section(
        "Main effects and ANOVA",
        "design.add_design",
        lambda study: ["guideline.csv"] * bool(study.factors) + ["optimum.csv"] * bool(study.optimise),
    ),
    Section(
        "What to run next", "decisions.add_next_runs", lambda study: ["next_runs.csv", "work/next_runs.json"]
    ),
    Section(FINDINGS),
    Section(CLAIMS),
    Section(
        OPEN_CHOICES,
        "choices.add_choices",
        lambda study: ["work/choices.csv"],
        lambda study: study.alternatives,
    ),
    Section(PAPER_FIGURES),
    Section(PAPER_TABLES),
    Section("Comparison of models", "accuracy.add_models", lambda study: _VALIDATION),
    Section("Network experiments", "experiments.add_experiments", _experiment_files),
    Section("Data notes", "methods.add_notes"),
    Section("Methods", "methods.add_methods", lambda study: _VALIDATION),
)


def sections_of(study: Study) -> list[Section]:
    """Those that are written from the study's results."""
    return [section for section in SECTIONS if section.writer and section.applies(study)]
