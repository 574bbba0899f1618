"""The report's part on sweeps and comparisons of the configured network."""

from collections import Counter

import pandas as pd

from tundish.common.wording import series
from tundish.config.keys.training import Experiment, RowChoice
from tundish.doe.guideline import FITTED_PF
from tundish.fitting.trainers.recipe import TRAINERS
from tundish.model.export.weights import WEIGHTS_MEAN
from tundish.plots.experiments import error_by_setting
from tundish.report.exhibits import Exhibits
from tundish.report.formats import labelled
from tundish.report.results import HEADINGS, RELATIVE, Results
from tundish.validation.folds import LATER

NAMES = HEADINGS | {
    "rmse_low": "RMSE, best seed",
    "rmse_high": "RMSE, worst seed",
    "stopped": "Why the fits stopped",
    "inputs": "Inputs",
    "count": "Number of inputs",
    "trainer": "Training algorithm",
    "population": "Population (0: no genetic start)",
    "lr": "Learning rate",
    "suffices": "Accurate enough",
    "fewest": "Smallest such set",
    "qualifying": "Sizes that meet the limits",
    "best_hidden": "Best size",
    "least_re_max": "Largest relative error, lowest of any size",
    "best_three_from": "Best three sizes, first",
    "best_three_to": "Best three sizes, last",
}
ALGORITHMS = {
    "trainbr": "Bayesian regularisation",
    "traingdx": "gradient descent with momentum and an adaptive rate",
    "trainlm": "Levenberg-Marquardt",
    "trainrp": "resilient backpropagation",
    "trainscg": "scaled conjugate gradient",
}
STOPS = {
    "epochs": "epoch limit",
    "goal": "error goal met",
    "min_grad": "gradient vanished",
    "mu_max": "no step lowered the error",
    "max_fail": "early stopping",
}


def algorithm(trainer: str) -> str:
    """With MATLAB's name for it, which the config and the papers use."""
    return f"{ALGORITHMS[trainer]} ({trainer})" if trainer in ALGORITHMS else trainer


def _summary(scores: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    def reasons(texts: pd.Series) -> str:
        return ", ".join(sorted({reason for text in texts for reason in text.split(", ")}))

    medians = {name: (name, "median") for name in ("mre", "re_max", "b")}
    spread = {"rmse": ("rmse", "median"), "rmse_low": ("rmse", "min"), "rmse_high": ("rmse", "max")}
    groups = scores.groupby(["response", *keys], sort=False)
    return groups.agg(**spread, **medians, stopped=("stopped", reasons)).reset_index()


def _held_out(test: str | RowChoice, results: Results) -> str:
    test = results.units.named(test)
    if test == LATER:
        return "predicting each stretch of the log from the rows before it"
    if isinstance(test, str):
        group = test == "group" and results.study.group
        return f"leaving one {results.label(group) if group else test} out at a time"
    if marked := results.terms.get(f"{test.column} = {test.equals}"):
        return f"tested on {marked.meaning}"
    if test.column:
        return f"tested on the rows that have {test.equals} in the column “{test.column}”"
    return f"tested on rows {test.first} to {test.last}"


def _described(experiment: Experiment, results: Results) -> str:
    varied = {"hidden": "hidden nodes", "lr": "learning rate", "trainer": "training algorithm"}
    by = "".join(f" by {varied.get(key, key)}" for key in list(experiment.settings[0].columns)[:1])
    return f"network{by}, {_held_out(experiment.test, results)}"


def experiment_names(results: Results) -> dict[str, str]:
    """What each one does, for readers who have not seen the config. No two are alike."""
    names = {name: _described(each, results) for name, each in results.study.experiments.items()}
    counts = Counter(names.values())
    return {name: text + f" (“{name}” in the config)" * (counts[text] > 1) for name, text in names.items()}


def _add_experiment(name: str, experiment: Experiment, results: Results, exhibits: Exhibits) -> None:
    first = experiment.settings[0]
    keys, trainer = list(first.columns), first.recipe.trainer
    summary = _summary(results.table(f"{name}/scores.csv"), keys)
    caption = f"Errors of the study's {_described(experiment, results)}."
    caption += f" It is trained by {algorithm(trainer)}." * (keys != ["trainer"])
    caption += f" Errors are medians over {experiment.repeats} seeds." * (experiment.repeats > 1)
    if keys and keys[0] not in ("hidden", "trainer", "population", *TRAINERS[trainer].options):
        caption += (
            f" That algorithm does not use the setting “{NAMES.get(keys[0], keys[0])}”, so its value changes "
            "nothing."
        )
    if keys and not results.study.paper:  # a paper's own figures show these
        figure = error_by_setting(summary, keys[0], NAMES.get(keys[0], keys[0]), results.data.responses)
        exhibits.figure(name, figure, caption)
    if experiment.repeats == 1:
        summary = summary.drop(columns=["rmse_low", "rmse_high"])
    stops = {
        text: ", ".join(STOPS.get(each, each) for each in text.split(", ")) for text in summary["stopped"]
    }
    wording = {"stopped": stops, "trainer": {each: algorithm(each) for each in TRAINERS}}
    exhibits.table(name, summary, caption, NAMES, RELATIVE, wording=wording)


def _add_guideline(results: Results, exhibits: Exhibits) -> None:
    names = {
        "significant": "Inputs that carry 90% of the main effects",
        "pf": "Their share of all inputs (%)",
        "pf_used": "Share used (%)",
        "lowest": "Fewest nodes",
        "highest": "Most nodes",
    }
    caption = (
        "The number of hidden nodes that the guideline of Hou et al. (2019) suggests. It goes by the share "
        "of the inputs that carry 90% of the main effects. It was fitted on one study, for shares of "
        f"{FITTED_PF[0]:g}% to {FITTED_PF[1]:g}%, so the share that is used is kept within that range."
    )
    if len(table := results.table("guideline.csv", ["significant"])):
        exhibits.table("guideline", table, caption, HEADINGS | names)


def _add_weights(results: Results, exhibits: Exhibits) -> None:
    table = results.table("network_weights.csv")
    features = {
        name: labelled(name.removeprefix("weight_"), results.variables) for name in table.columns[2:-2]
    }
    headings = features | {"row": "Row", "bias": "Bias", "output_weight": "Output weight"}
    for name, own in table.groupby("response", sort=False):
        caption = f"The weights of the study's network for {results.label(name)}, trained on all rows."
        own = own.drop(columns="response")
        file = results.file_name("network_weights", results.variable(name))
        exhibits.table(file, own, f"{caption} {WEIGHTS_MEAN}", headings, digits=dict.fromkeys(own, 6))


def add_experiments(results: Results, exhibits: Exhibits) -> None:
    typed = [scalar.variable.display_name for scalar in results.data.scalars if scalar.is_typed]
    if typed and results.study.experiments:
        exhibits.text(
            "These networks take only plain numbers, so they leave out the outcomes and bounds of "
            f"{series(typed)}."
        )
    for name, experiment in results.study.experiments.items():
        if name == "subsets":
            held_out = _held_out(experiment.test, results)
            caption = (
                f"Errors of the study's network with each set of inputs, {held_out}. They are means over the "
                "hidden-layer sizes and seeds."
            )
            exhibits.table(name, results.table("subsets/summary.csv", ["inputs"]), caption, NAMES, RELATIVE)
        else:
            _add_experiment(name, experiment, results, exhibits)
        if name == "sweep":
            caption = (
                "The hidden-layer sizes that meet any error limits, and the errors of the best size. That "
                "size is picked on these same errors, so they are optimistic."
            )
            table = results.table("sweep/summary.csv", ["qualifying"]).dropna(axis="columns", how="all")
            exhibits.table("sweep_sizes", table, caption, NAMES, RELATIVE)
    if results.study.trains_network:
        _add_weights(results, exhibits)
    if results.study.network and results.study.factors:
        _add_guideline(results, exhibits)
