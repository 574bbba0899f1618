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
        about="By choice and alternative, the keys of the study that change. `leak` marks one that lets "
        f"held-out rows in: {', '.join(LEAKS)}."
    )
    rerun: Distinct[Text] = key(
        [], "Any of `validation`, `sweep`, `subsets` and the comparisons' names. Unset, all that is affected."
    )
    hidden: dict[Text, Listed[Nodes]] = key({}, "By response, the only sizes that are rerun.")
    repeats: Count | None = key(None, "At most so many seeds.")
    folds: Count | None = key(None, "At most so many of each experiment's folds, evenly picked.")


class Alternative(NamedTuple):
    choice: str
    label: str
    leak: str
    data: str  # the study whose dataset it uses
    experiments: dict[str, Experiment]
    validates: bool
