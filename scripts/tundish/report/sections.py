"""The report's sections, in order, each with what it needs. The Snakefile imports this file."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from tundish.config.keys import Study

OVERVIEW, PANEL, OPEN_CHOICES = "Overview", "What if", "Open choices"
FINDINGS, CLAIMS = "Findings on the paper", "Claims"
PAPER_FIGURES, PAPER_TABLES = "Paper figures", "Paper tables"

_CALIBRATION = ("calibration.csv", "calibration_*.csv", "work/calibration_notes.json")
_SCATTER = ("reliability.csv", "scatter.csv", "scatter_causes.csv", "work/scatter_curves.csv")
_FIELDS = ("validation_fields.csv", "work/field_views.npz")
_VALIDATION = ("validation.csv", "validation_predictions.csv", "validation_curves.csv", *_FIELDS)
_OPTIMUM = ("optimum.csv", "work/optimum_notes.json", "search.csv", "reliability.csv")
_WINDOW = ("window*.csv", "work/window_notes.json", "optimum.csv")
_DRIVERS = ("sensitivity*.csv", "importance.csv", "anova.csv", "work/*effects.csv", "work/contours.csv")
_EXPERIMENTS = ("*/scores.csv", "*/summary.csv", "guideline.csv", "network_weights.csv")
_SETTINGS = ("next_runs.csv", "optimum.csv", "window_runs.csv", "work/confirm_runs.csv")


class Section(NamedTuple):
    title: str
    # module.function in this package, of (results, exhibits). A paper or the page fills the rest.
    writer: str = ""
    # Those of these that the study has, besides the dataset, the folds and the model. * stands for any text.
    reads: Sequence[str] = ()
    applies: Callable[[Study], object] = lambda study: True
    shown: bool = False  # it is open when the page is


SECTIONS = (
    Section(OVERVIEW, "overview.add_overview"),  # it reads what the others do
    Section(PANEL, "settings.add_settings", _SETTINGS, shown=True),
    Section("What is best", "decisions.add_optimum", _OPTIMUM, lambda study: study.optimise),
    Section("Operating window", "window.add_window", _WINDOW, lambda study: study.has_window),
    Section("Under scatter", "scatter.add_scatter", _SCATTER, lambda study: study.scatter),
    Section(
        "Calibration",
        "calibration.add_calibration",
        _CALIBRATION,
        lambda study: study.calibrate or study.physics,
    ),
    Section("Error", "accuracy.add_errors", _VALIDATION),
    Section("What matters", "drivers.add_drivers", (*_DRIVERS, *_VALIDATION)),
    Section("Main effects and ANOVA", "shares.add_anova", ["optimum.csv", "validation.csv"]),
    Section("What to run next", "decisions.add_next_runs", ("next_runs.csv", "work/next_runs.json")),
    Section(FINDINGS),
    Section(CLAIMS),
    Section(OPEN_CHOICES, "choices.add_choices", ["work/choices.csv"], lambda study: study.alternatives),
    Section(PAPER_FIGURES),
    Section(PAPER_TABLES),
    Section("Comparison of models", "accuracy.add_models", _VALIDATION),
    Section("Network experiments", "experiments.add_experiments", _EXPERIMENTS),
    Section("Data notes", "methods.add_notes"),
    Section("Methods", "methods.add_methods", _VALIDATION),
    Section("Terms", "glossary.add_terms"),  # last, since it looks at what the others wrote
)


def sections_of(study: Study) -> list[Section]:
    """Those that are written from the study's results."""
    return [section for section in SECTIONS if section.writer and section.applies(study)]
