"""A network that several experiments ask for is trained by the first of them."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from tundish.config.keys.training import Experiment
from tundish.validation.held_out import HeldOut


class Share(NamedTuple):
    own: Experiment  # with only the settings that it trains itself
    sources: list[tuple[str, int]]  # by setting: the experiment that trains it, and its place there

    @property
    def trainers(self) -> list[str]:
        return list(dict.fromkeys(name for name, _ in self.sources))

    def gathered(self, trained: Mapping[str, HeldOut]) -> HeldOut:
        """As if it had trained them all."""
        first = trained[self.trainers[0]]
        return {"row": first["row"]} | {
            key: np.array([trained[name][key][place, : self.own.repeats] for name, place in self.sources])
            for key in first.keys() - {"row"}
        }


def shares_of(experiments: Mapping[str, Experiment]) -> dict[str, Share]:
    shares: dict[str, Share] = {}
    for name, experiment in experiments.items():
        own, sources = shares[name] = Share(experiment._replace(settings=[]), [])
        for setting in experiment.settings:
            alike = (
                (other, place)
                for other, ((test, repeats, settings), _) in shares.items()
                if test == experiment.test and repeats >= experiment.repeats
                for place, each in enumerate(settings)
                if each._replace(columns=setting.columns) == setting
            )
            if not (source := next(alike, None)):
                source = name, len(own.settings)
                own.settings.append(setting)
            sources.append(source)
    return shares
