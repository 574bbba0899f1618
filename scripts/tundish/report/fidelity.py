"""What the report says of a study's cheap and costly runs."""

from collections.abc import Iterator

from tundish.common.wording import counted, series
from tundish.data.levels import level_of, levels_of
from tundish.report.results import Results

FEW_RUNS = 8  # at the best level: up to so many, one that is held out leaves a much poorer model


def basis_sentences(results: Results) -> Iterator[str]:
    """Which level is meant, and for which responses the cheaper ones were of use."""
    if not (fidelity := results.study.fidelity):
        return
    data, name = results.data, results.label(fidelity.input)
    best, *cheaper = levels_of(data)
    others = series([f"{len(level.runs)} at {level_of(level)}" for level in cheaper] or ["no cheaper one"])
    yield (
        f"Predictions, errors and effects are for {name} at {level_of(best)}. They are based on "
        f"{counted(len(best.runs), 'run')} at that level, and {others}."
    )
    if alone := [own.variable.display_name for own in results.model.responses if cheaper and not own.cheaper]:
        yield f"For {series(alone)}, the cheaper runs did not clearly help, and were left out."
    if curves := [own.variable.display_name for own in results.model.curves]:
        yield f"Cheaper runs are not used for curves, so they play no part in {series(curves)}."
    if apart := sum(int(results.model.domain.locate(level.x).extrapolating.sum()) for level in cheaper):
        yield (
            f"For {apart} of the cheaper runs, no run at {level_of(best)} is near. The stated error does "
            "not hold there, so predictions are flagged."
        )
    if len(best.runs) <= FEW_RUNS:
        yield f"With so few runs at {level_of(best)}, the error itself is only roughly known."


def correction_sentences(results: Results) -> Iterator[str]:
    if not (fidelity := results.study.fidelity) or not results.data.cheaper:
        return
    counts = series([f"{len(level.runs)} at {level_of(level)}" for level in levels_of(results.data.cheaper)])
    yield (
        f"Those rows had {results.label(fidelity.input)} at {fidelity.best}, and there were a further "
        f"{counts}. The cheapest level was modelled first. Each costlier one was fitted by Gaussian "
        "processes that take the prediction of the level below, with hyperparameters drawn from their "
        "posterior. These were kept only if they clearly beat a model of that level's runs alone. Only runs "
        "at the best level were scored, and each was held out together with the cheaper runs at its setting."
    )
