"""The sweep, the subsets and each comparison, spelled out as experiments: a list of settings and a test."""

from collections.abc import Mapping
from typing import Any

from tundish.config.names import refuse_unknown
from tundish.config.schema import ConfigError, checked, schema_named
from tundish.trainers import TRAINERS, option_names, trainer_named

Settings = dict[str, Any]

# Outside these open ranges a trainer could loop for ever, or never move.
OPTION_RANGES = {"mu_inc": (1, None), "lr": (0, None), "lr_dec": (0, 1), "mu_dec": (0, 1), "sigma": (0, None)}


def check_network(network: Mapping[str, Any], path: str, borrowed: bool = False) -> None:
    """`borrowed` allows options and a precision that were set with another trainer in mind."""
    trainer = network["trainer"]
    refuse_unknown([trainer], TRAINERS, f"{path}.trainer", "a trainer")
    if not borrowed:
        refuse_unknown(
            network["options"], option_names(trainer), f"{path}.options", f"an option of {trainer}"
        )
        if network["precision"] not in trainer_named(trainer).PRECISIONS:
            raise ConfigError(f"{path}.precision", f"{trainer} does not run in {network['precision']}.")
    for name, value in network["options"].items():
        low, high = OPTION_RANGES.get(name, (None, None))
        if (low is not None and value <= low) or (high is not None and value >= high):
            wanted = f"above {low}" + (f" and below {high}" if high else "")
            raise ConfigError(f"{path}.options.{name}", f"it must be {wanted}, not {value}.")
    for key in ("input_range", "target_range"):
        if not network[key][0] < network[key][1]:
            raise ConfigError(f"{path}.{key}", "give [low, high], with low below high.")


def recipe_for(network: Mapping[str, Any], response: str) -> Settings:
    hidden = network["hidden"]
    return {**network, "hidden": hidden[response] if isinstance(hidden, dict) else hidden}


def _sizes(sizes: Any, path: str) -> list[int]:
    listed = sorted(sizes) if isinstance(sizes, list) else list(range(sizes["from"], sizes["to"] + 1))
    if not listed:
        raise ConfigError(path, "`from` is above `to`.")
    return listed


def _varied(recipe: Settings, key: str, value: Any, path: str) -> Settings:
    if key in ("hidden", "trainer"):
        changed = {key: value}
    elif key == "population":
        changed = {"genetic": {**(recipe["genetic"] or {}), "population": value} if value else None}
    else:
        options = {name for trainer in TRAINERS for name in option_names(trainer)}
        known = ["hidden", "trainer", "population", *sorted(options)]
        refuse_unknown([key], known, f"{path}.vary", "something that can be varied")
        changed = {"options": {**recipe["options"], key: value}}
    try:
        varied = checked({**recipe, **changed}, schema_named("training")["network"])
        check_network(varied, "", borrowed=True)
    except ConfigError as error:
        raise ConfigError(f"{path}.values", error.cause) from None
    return varied


def _setting(response: str, inputs: list[str], recipe: Settings, /, **columns: Any) -> Settings:
    """`columns` tell this setting's rows apart in the experiment's tables."""
    return {"response": response, "inputs": inputs, "recipe": recipe, "columns": columns}


def _sweeps(study: Settings, network: Settings, path: str) -> dict[str, Settings]:
    sweep, inputs = study["sweep"], study["inputs"]
    for key in ("criteria", "subsets"):
        refuse_unknown(sweep[key], study["responses"], f"{path}.{key}", "a response")
    sized = [
        _setting(response, inputs, {**network, "hidden": size}, hidden=size)
        for response in study["responses"]
        for size in _sizes(sweep["hidden"], f"{path}.hidden")
    ]
    subsets = []
    for response, wanted in sweep["subsets"].items():
        for names in wanted["inputs"]:
            refuse_unknown(names, inputs, f"{path}.subsets.{response}.inputs", "an input")
            columns = {"inputs": ", ".join(names), "count": len(names)}
            subsets += [
                _setting(response, names, {**network, "hidden": size}, **columns, hidden=size)
                for size in _sizes(wanted["hidden"], f"{path}.subsets.{response}.hidden")
            ]
    return {
        name: {"test": sweep["test"], "repeats": sweep["repeats"], "settings": settings}
        for name, settings in (("sweep", sized), ("subsets", subsets))
        if settings
    }


def _comparison(study: Settings, network: Settings, wanted: Settings, path: str) -> Settings:
    trainer: str = wanted.get("trainer") or network["trainer"]
    refuse_unknown([trainer], TRAINERS, f"{path}.trainer", "a trainer")
    settings = []
    for response in study["responses"]:
        recipe = {**recipe_for(network, response), "trainer": trainer}
        if "vary" not in wanted:
            settings.append(_setting(response, study["inputs"], recipe))
        for value in wanted.get("values", []):
            varied = _varied(recipe, wanted["vary"], value, path)
            settings.append(_setting(response, study["inputs"], varied, **{wanted["vary"]: value}))
    return {"test": wanted["test"], "repeats": wanted["repeats"], "settings": settings}


def plan_experiments(study: Settings, path: str) -> dict[str, Settings]:
    network = study.get("network") or checked({}, schema_named("training")["network"])
    if "network" in study:
        check_network(network, f"{path}.network")
    if isinstance(network["hidden"], dict):
        refuse_unknown(network["hidden"], study["responses"], f"{path}.network.hidden", "a response")
        for response in set(study["responses"]) - set(network["hidden"]):
            raise ConfigError(f"{path}.network.hidden", f"it gives no size for {response!r}.")
    experiments = _sweeps(study, network, f"{path}.sweep") if "sweep" in study else {}
    for name, wanted in study["comparisons"].items():
        experiments[f"comparison_{name}"] = _comparison(study, network, wanted, f"{path}.comparisons.{name}")
    return experiments
