"""Which of a study's responses are fields, and the numbers that it reads off them."""

import re
from difflib import get_close_matches

from tundish.config.curves import whole_feature, with_features, with_needs
from tundish.config.keys import Study
from tundish.data.field_features import ABOVE, BELOW, field_advice, field_features_in, fields_named
from tundish.errors import ConfigError


def _is_feature(text: str, fields: list[str]) -> bool:
    return bool(whole_feature(text, fields, field_features_in))


def _implied(study: Study, declared: list[str]) -> list[str]:
    """Fields that only their features name. What may be a slip for a known name is refused later."""
    found = [field for name in declared for field in fields_named(name) if _is_feature(name, [field])]
    if wanted := study.optimise:
        known = [name.casefold() for name in (*declared, *found, *study.inputs, *wanted.expressions)]
        for text in (*wanted.objectives, *wanted.limits, *wanted.expressions.values()):
            found += [name for name in fields_named(text) if not get_close_matches(name.casefold(), known)]
    return found


def _offered(study: Study, declared: list[str], path: str) -> list[str]:
    """A table or a function may yet give one number for some."""
    if study.over and (not study.table or study.along or study.solved_elsewhere or study.further_tables):
        raise ConfigError(
            f"{path}.over",
            "this is for one `table` of fields. A `simulator` and a solver's response have their own `over`.",
        )
    if study.solver and not study.over:
        return [name for name, response in study.solver.responses.items() if response.over]
    if not (study.over or (study.simulator and study.simulator.over)):
        return []
    names = [*dict.fromkeys([*declared, *_implied(study, declared)])]
    return [name for name in names if not _is_feature(name, names)]


def _refuse_slips(declared: list[str], offered: list[str], path: str) -> None:
    for name in declared:
        if name.count("(") > name.count(")"):
            cause = f"{name!r} is cut off at a comma. Put it in quotes, or part the coordinates with spaces."
            raise ConfigError(f"{path}.responses", cause)
        found = re.fullmatch(
            r"(?i)(?:(?:arg)?(?:max|min)\w*|mean|share|last|when)\s*\((?:abs\()?(\w+).*\)", name
        )
        if (
            found
            and (name in offered or found[1] in offered)
            and not _is_feature(name, [*fields_named(name), found[1]])
        ):
            cause = f"{name} is not known. {field_advice(found[1])}"
            raise ConfigError(f"{path}.responses", cause)


def _check(study: Study, path: str) -> None:
    for key in ("physics", "replicates"):
        if getattr(study, key):
            raise ConfigError(f"{path}.{key}", "this does not go with fields.")
    if study.table and not (study.over or study.solved_elsewhere):
        raise ConfigError(f"{path}.table", "a table that replaces the runs of fields needs `over`.")
    for name in sorted(
        {*(study.over if isinstance(study.over, list) else ())} & {*study.inputs, *study.fields}
    ):
        raise ConfigError(
            f"{path}.over", f"{name!r} is a coordinate, so it cannot be an input or a response too."
        )
    for name in study.features.keys() & {*study.inputs, *study.responses, *study.fields}:
        raise ConfigError(
            f"{path}.optimise.expressions.{name}", "an input or a response already has this name."
        )
    asked = {"optimise": study.optimise.names if study.optimise else (), "monotone": study.monotone}
    for key, names in asked.items() if study.solver and not study.over else ():
        for name in filter(names.__contains__, study.fields):
            raise ConfigError(f"{path}.{key}", f"{name!r} is a field. {field_advice(name)}")


def with_fields(study: Study, path: str) -> Study:
    """`responses` keeps the single numbers, and what may be curves."""
    declared = study.responses or list(study.solver.responses if study.solver else ())
    if not (offered := _offered(study, declared, path)):
        return study
    _refuse_slips(declared, offered, path)
    written = study.model_dump(include={"responses", "optimise"}, by_alias=True, exclude_none=True)
    features = {name: own for name in declared if (own := whole_feature(name, offered, field_features_in))}
    study = with_features(study.replacing(features=features), offered, field_features_in)
    wanted = {*declared, *(feature.curve for feature in study.features.values())}
    study = study.replacing(
        responses=[name for name in declared if name not in offered and name not in features],
        fields=[name for name in offered if name in wanted],
        features=with_needs(study),
        bounds={name: [0.0, 1.0] for name, own in study.features.items() if own.kind in (ABOVE, BELOW)}
        | study.bounds,
        written=written,
    )
    if study.fields:
        _check(study, path)
    return study
