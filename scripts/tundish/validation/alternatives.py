"""A study's experiments under one alternative of its open choices. Leaks live here, and nowhere else."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from tundish.common.seeds import stream
from tundish.config.keys import Study
from tundish.config.keys.choices import BEST_SEED, CARRIED_WEIGHTS, GENETIC_FITNESS, Alternative
from tundish.config.keys.training import Experiment, Setting
from tundish.data.dataset import Dataset
from tundish.fitting.trainers.genetic import genetic_start
from tundish.kernels.network import problem_of
from tundish.model.scaling import fit_encoding, fit_output
from tundish.validation.experiments import Starts, train_fold
from tundish.validation.folds import LATER, Units, experiment_folds
from tundish.validation.held_out import HeldOut, merged
from tundish.validation.scores import experiment_tables


def _fittest_on(data: Dataset, test: np.ndarray, setting: Setting, random: np.random.Generator) -> np.ndarray:
    columns, recipe = [data.input_names.index(name) for name in setting.inputs], setting.recipe
    x, y, levels = (
        data.x[:, columns],
        data.response(setting.response),
        [data.level_counts[k] for k in columns],
    )
    encoding, output = (
        fit_encoding(x[~test], levels, recipe.input_range),
        fit_output(y[~test], recipe.target_range),
    )
    problem = problem_of(encoding(x[test]), output.scaled(y[test]), recipe.hidden, "float64")
    return genetic_start(problem, random, **(recipe.genetic or {}))[0]


def _held_out(
    data: Dataset, tests: list[np.ndarray], experiment: Experiment, leak: str, study: Study, forward: bool
) -> Iterator[HeldOut]:
    starts: Starts = {}
    for number, test in enumerate(tests):
        if leak == GENETIC_FITNESS:
            starts = {
                (k, repeat): _fittest_on(
                    data, test, setting, stream(study.seed, study.name, leak, number, k, repeat)
                )
                for k, setting in enumerate(experiment.settings)
                for repeat in range(experiment.repeats)
            }
        yield train_fold(
            data,
            test,
            experiment,
            study,
            forward,
            starts if leak in (CARRIED_WEIGHTS, GENETIC_FITNESS) else None,
        )


def alternative_scores(
    data: Dataset, units: Units, alternative: Alternative, study: Study, most_folds: int | None
) -> pd.DataFrame:
    """Each network starts from the random stream that it has in the study itself."""
    tables = []
    for name, experiment in alternative.experiments.items():
        folds = experiment_folds(data, units, experiment.test)
        count, forward = int(folds.max()) + 1, units.named(experiment.test) == LATER
        tests = [folds == fold for fold in np.linspace(0, count - 1, min(most_folds or count, count)).round()]
        held_out = merged(_held_out(data, tests, experiment, alternative.leak, study, forward))
        scores = experiment_tables(data, experiment, held_out)[1]
        if alternative.leak == BEST_SEED:
            scores = scores.loc[scores["rmse"].groupby(scores.index // experiment.repeats).idxmin()]
        tables.append(
            scores.drop(columns="stopped").assign(experiment=name, folds=len(tests), all_folds=count)
        )
    return pd.concat(tables)
