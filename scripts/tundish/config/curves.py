"""Which of a study's responses are curves, and the numbers that it reads off them."""

import re
from collections.abc import Callable, Collection, Iterator
from difflib import get_close_matches
from typing import Any

from tundish.common.plugins import module_file, module_in, paper_folder
from tundish.config.keys import Study
from tundish.data.features import Feature, curves_named, feature_advice, features_in
from tundish.errors import ConfigError

Finder = Callable[[str, Collection[str]], Iterator[tuple[str, Feature]]]


def built_in_curves(study: Study, path: str) -> dict[str, str]:
    """By curve that a built-in simulator can give, what it runs along."""
    if not (study.simulator and study.simulator.name):
        return {}
    folder = paper_folder(study.simulator.name, f"{path}.simulator.name")
    simulator: Any = module_in(folder, "simulator") if module_file(folder, "simulator") else None
    return dict.fromkeys(simulator.CURVES, simulator.ALONG[0]) if hasattr(simulator, "CURVES") else {}


def _of_simulator(study: Study, along: str, path: str) -> dict[str, str]:
    if not (curves := built_in_curves(study, path)):
        raise ConfigError(f"{path}.simulator.along", "this simulator gives no curves.")
    for own in {*curves.values()} - {along}:
        raise ConfigError(f"{path}.simulator.along", f"its curves run along {own!r}.")
    return curves


def _offered(study: Study, declared: list[str], path: str) -> dict[str, str]:
    """By curve, what it runs along. A table or a function may yet give one number for some."""
    simulator, solver = study.simulator, study.solver
    if study.along and solver and (solver.folders or not study.table):
        raise ConfigError(f"{path}.along", "put it on each of the solver's responses that is a curve.")
    if solver and not study.along:
        return {name: each.along for name, each in solver.responses.items() if each.along}
    if not (along := study.along or (simulator and simulator.along)):
        return {}
    if simulator and simulator.name and not (study.table and study.along):
        return _of_simulator(study, along, path)
    names = [*declared, *_implied(study, declared)]
    return {name: along for name in names if not whole_feature(name, names)}


def _implied(study: Study, declared: list[str]) -> list[str]:
    """Curves that only their features name. HV(10) may be a number's name, if another can be the curve."""
    found = [curve for name in declared for curve in curves_named(name) if whole_feature(name, [curve])]
    stations = [
        match[1] for name in declared if (match := re.fullmatch(r"`?(.+?)`?\s*\([-+.\deE\s]+\)", name))
    ]
    if all(whole_feature(name, [*found, *stations]) for name in declared):
        found += stations
    if wanted := study.optimise:
        known = [name.casefold() for name in (*declared, *found, *study.inputs, *wanted.expressions)]
        for text in (*wanted.objectives, *wanted.limits, *wanted.expressions.values()):
            # What may be a slip for a known name is better refused now than after the runs.
            found += [name for name in curves_named(text) if not get_close_matches(name.casefold(), known)]
    return found


def whole_feature(text: str, curves: list[str], finder: Finder = features_in) -> Feature | None:
    return next((feature for part, feature in finder(text, curves) if part == text.strip()), None)


def with_features(study: Study, curves: list[str], finder: Finder = features_in) -> Study:
    """Each feature in `optimise` becomes a response, under its expression's name if it is all of that."""
    if not (wanted := study.optimise):
        return study
    features, expressions = dict(study.features), {}
    for name in (*wanted.objectives, *wanted.limits):
        features |= {name: feature} if (feature := whole_feature(name, curves, finder)) else {}
    for name, text in wanted.expressions.items():
        for quoted in re.findall("`([^`]+)`", text):
            features |= {quoted: feature} if (feature := whole_feature(quoted, curves, finder)) else {}
        if feature := whole_feature(text, curves, finder):
            features[name] = feature
            continue
        for part, feature in dict(finder(text, curves)).items():
            features.setdefault(plain := part.replace("`", ""), feature)
            text = text.replace(part, f"`{plain}`")
        expressions[name] = text
    return study.replacing(features=features, optimise=wanted.replacing(expressions=expressions))


def with_needs(study: Study) -> dict[str, Feature]:
    named = {*(study.optimise.names if study.optimise else ()), *study.signal_to_noise}
    named |= {*(study.calibrate.noise if study.calibrate else ())}
    everything = bool(study.sweep or study.comparisons or (study.scatter and not study.optimise))
    return {name: each._replace(needed=everything or name in named) for name, each in study.features.items()}


def _asks_of_rows(study: Study, curved: Study) -> bool:
    """With `physics`, a study may take the station as an input, or ask what only a single number can tell."""
    asks = study.optimise or study.sweep or study.comparisons or study.scatter or study.always_train
    return study.along in study.inputs or bool(asks and not curved.features)


def _as_rows(study: Study, path: str) -> Study:
    assert study.physics and study.along
    if study.further_tables or study.run_column or study.run_names:
        cause = f"this study takes {study.along} as an input, so its `table` must be one plain table of rows."
        raise ConfigError(f"{path}.physics", cause)
    physics = study.physics.replacing(along=study.physics.along or study.along)
    return study.replacing(inputs=[*dict.fromkeys([*study.inputs, study.along])], physics=physics)


def _with_physics(study: Study, path: str) -> Study:
    if not (study.physics and study.curves):
        return study
    along, *others = dict.fromkeys([*study.curves.values(), *filter(None, [study.physics.along])])
    if others:
        raise ConfigError(f"{path}.physics", f"it gives curves along one thing, not {along} and {others[0]}.")
    return study.replacing(physics=study.physics.replacing(along=along))


def _check(study: Study, path: str) -> None:
    alongs = set(study.curves.values())
    for name in sorted(alongs & {*study.inputs, *study.responses, *study.curves, "run"}):
        raise ConfigError(path, f"curves run along {name!r}, so it cannot be a factor or a response too.")
    for name in sorted(study.features.keys() & {*study.inputs, *study.responses, *study.curves, *alongs}):
        raise ConfigError(
            f"{path}.optimise.expressions.{name}", "an input or a response already has this name."
        )
    if (wanted := study.optimise) and study.solver and not study.along:
        for name in filter(wanted.names.__contains__, study.curves):
            raise ConfigError(f"{path}.optimise", f"{name!r} is a curve. {feature_advice(name)}")


def _with_curves(study: Study, path: str) -> Study:
    declared = study.responses or list(study.solver.responses if study.solver and not study.fields else ())
    if not (offered := _offered(study, declared, path)):
        return study
    written = study.model_dump(
        include={"responses", "optimise", "replicates"}, by_alias=True, exclude_none=True
    )
    features = {name: feature for name in declared if (feature := whole_feature(name, list(offered)))}
    study = with_features(study.replacing(features=study.features | features), list(offered))
    wanted = {*declared, *(feature.curve for feature in study.features.values())}
    if study.simulator and study.simulator.name and not study.along:  # a table that replaces it has no curves
        wanted = set() if study.table else set(offered)
    # A feature has as many readings as its curve.
    readings = {name: study.replicates.get(feature.curve) for name, feature in study.features.items()}
    return study.replacing(
        responses=[name for name in declared if name not in offered and name not in features],
        curves={name: along for name, along in offered.items() if name in wanted},
        inputs=[name for name in study.inputs if name != study.along or study.factors],
        features=with_needs(study),
        replicates=study.replicates | {name: taken for name, taken in readings.items() if taken},
        written=written | study.written | {"curves": offered},
    )


def with_curves(study: Study, path: str) -> Study:
    """`responses` keeps the single numbers that the study's source gives."""
    curved = _with_curves(study, path)
    if study.along and study.physics and _asks_of_rows(study, curved):
        return _as_rows(study, path)
    _check(curved, path)
    return _with_physics(curved, path)
