"""The keys that declare what a study leaves open, and the alternatives as the loader spells them out."""

from typing import Annotated, Any, NamedTuple

from pydantic import Field

from tundish.config.keys.fields import Count, Distinct, Listed, Settings, Text, key
from tundish.config.keys.training import Experiment, Nodes

VALIDATION, CONFIGURED = "validation", "As configured"
CARRIED_WEIGHTS, GENETIC_FITNESS, BEST_SEED = LEAKS = ("carried_weights", "genetic_fitness", "best_seed")


class OpenChoices(Settings):
    choices: Annotated[
        dict[Text, Annotated[dict[Text, dict[Text, Any]], Field(min_length=1)]], Field(min_length=1)
    ] = key(
        about="For each choice and each of its alternatives, the keys of the study that change. `leak` marks "
        f"an alternative that lets held-out rows into the fit: {', '.join(LEAKS)}."
    )
    rerun: Distinct[Text] = key(
        [],
        "What to rerun: any of `validation`, `sweep`, `subsets` and the comparisons' names. By default, all "
        "that is affected.",
    )
    hidden: dict[Text, Listed[Nodes]] = key({}, "For each response, the only network sizes that are rerun.")
    repeats: Count | None = key(None, "The most seeds that are rerun.")
    folds: Count | None = key(
        None, "The most folds of each experiment that are rerun. They are picked evenly."
    )


class Alternative(NamedTuple):
    choice: str
    label: str
    leak: str
    data: str  # the study whose dataset it uses
    experiments: dict[str, Experiment]
    validates: bool
