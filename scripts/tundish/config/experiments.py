"""The sweep, the subsets and each comparison, spelled out as experiments: a list of settings and a test."""

from tundish.config.keys import Study
from tundish.config.keys.checking import checked
from tundish.config.keys.training import (
    AnyNetwork,
    Comparison,
    Experiment,
    NetworkSettings,
    Setting,
    Sweep,
    listed_sizes,
)
from tundish.config.names import refuse_unknown
from tundish.errors import ConfigError, at_paths
from tundish.fitting.trainers.recipe import TRAINERS


def _varied(network: NetworkSettings, key: str, value: object, path: str) -> AnyNetwork:
    given = network.given()
    if key in ("hidden", "trainer"):
        given[key] = value
    elif key == "population":
        given["genetic"] = given.get("genetic", {}) | {key: value} if value else None
    else:
        options = {name for trainer in TRAINERS.values() for name in trainer.options}
        known = ["hidden", "trainer", "population", *sorted(options)]
        refuse_unknown([key], known, f"{path}.vary", "something that can be varied")
        given["options"][key] = value
    with at_paths(lambda _: f"{path}.values"):
        return checked(AnyNetwork, given)


def _sweeps(study: Study, sweep: Sweep, network: NetworkSettings, path: str) -> dict[str, Experiment]:
    refuse_unknown(sweep.criteria, study.responses, f"{path}.criteria", "a response")
    refuse_unknown(sweep.subsets, study.responses, f"{path}.subsets", "a response")
    sized = [
        Setting(response, study.inputs, network.recipe(hidden=size), {"hidden": size})
        for response in study.responses
        for size in listed_sizes(sweep.hidden)
    ]
    subsets = []
    for response, wanted in sweep.subsets.items():
        for names in wanted.inputs:
            refuse_unknown(names, study.inputs, f"{path}.subsets.{response}.inputs", "an input")
            for size in listed_sizes(wanted.hidden):
                columns: dict[str, int | float | str] = {
                    "inputs": ", ".join(names),
                    "count": len(names),
                    "hidden": size,
                }
                subsets.append(Setting(response, names, network.recipe(hidden=size), columns))
    found = (("sweep", sized), ("subsets", subsets))
    return {name: Experiment(sweep.test, sweep.repeats, settings) for name, settings in found if settings}


def _comparison(study: Study, network: NetworkSettings, wanted: Comparison, path: str) -> Experiment:
    network, key = network.replacing(trainer=wanted.trainer or network.trainer), wanted.vary or ""
    varied = [(_varied(network, key, value, path), {key: value}) for value in wanted.values or []]
    settings = [
        Setting(response, study.inputs, each.recipe(response), columns)
        for response in study.responses
        for each, columns in varied or [(network, {})]
    ]
    return Experiment(wanted.test, wanted.repeats, settings)


def plan_experiments(study: Study, path: str) -> dict[str, Experiment]:
    study = study.replacing(responses=[*study.responses, *study.features])
    if not study.responses and (study.sweep or study.comparisons):
        raise ConfigError(path, f"a sweep or a comparison trains on single numbers. {study.number_advice}")
    network = study.network or checked(NetworkSettings, {})
    if isinstance(network.hidden, dict):
        refuse_unknown(network.hidden, study.responses, f"{path}.network.hidden", "a response")
        for response in set(study.responses) - set(network.hidden):
            raise ConfigError(f"{path}.network.hidden", f"it gives no size for {response!r}.")
    experiments = _sweeps(study, study.sweep, network, f"{path}.sweep") if study.sweep else {}
    for name, wanted in study.comparisons.items():
        experiments[f"comparison_{name}"] = _comparison(study, network, wanted, f"{path}.comparisons.{name}")
    return experiments
