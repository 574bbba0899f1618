"""The columns of a study's catalogues, put where its decks, functions and expressions find them."""

from collections import Counter
from collections.abc import Collection, Iterable
from typing import Any

from tundish.common.lookups import Lookup
from tundish.common.wording import series
from tundish.config.keys import Study
from tundish.config.keys.design import columns_of
from tundish.errors import ConfigError


def lookups_of(study: Study, taken: Collection[str], numbers_only: bool = False) -> dict[str, str]:
    """Each column goes by <factor>_<column>, and by its own name if nothing else has that."""
    found = [
        (name, Lookup(factor, column.cells).text)
        for factor, given in study.factors.items()
        for own, column in columns_of(given).items()
        if not (numbers_only and column.is_text)
        for name in (own, f"{factor}_{own}")
    ]
    uses = Counter([*(name for name, _ in found), *taken, *study.factors, "run"])
    return {name: text for name, text in found if uses[name] == 1}


def refuse_unusable(study: Study, names: Iterable[str], known: Collection[str], path: str) -> None:
    """Of the `names` that are not `known`, those of a column."""
    for name in sorted(set(names).difference(known)):
        owners = [factor for factor, given in study.factors.items() if name in columns_of(given)]
        if len(owners) > 1:
            spelt = series([f"{factor}_{name}" for factor in owners])
            raise ConfigError(path, f"several catalogues have a column {name!r}. Choose from {spelt}.")
        if owners:
            raise ConfigError(path, f"the column {name!r} of {owners[0]} holds text, which only decks take.")


def replaced(study: Study, key: str, **changes: Any) -> Study:
    """With these changes to one part, which the report still shows as the user wrote it."""
    part = getattr(study, key)
    if all(getattr(part, name) == value for name, value in changes.items()):
        return study
    return study.replacing(**{key: part.replacing(**changes)}, written={key: part.given()} | study.written)


def with_columns_for_functions(study: Study) -> Study:
    for key in ("simulator", "physics"):
        if (model := getattr(study, key)) and model.function:
            lookups = lookups_of(study, [*model.properties, *getattr(model, "constants", ())])
            study = replaced(study, key, properties=model.properties | lookups)
    return study


def columns_for_aims(study: Study) -> dict[str, str]:
    assert study.optimise
    return lookups_of(study, [*study.inputs, *study.outputs, *study.optimise.expressions], numbers_only=True)


def with_columns_for_aims(study: Study, path: str) -> Study:
    """Those that `optimise` mentions become the first of its expressions."""
    assert study.optimise
    wanted, lookups = study.optimise, columns_for_aims(study)
    refuse_unusable(study, wanted.names, [*study.inputs, *study.outputs, *wanted.expressions, *lookups], path)
    used = {name: text for name, text in lookups.items() if name in wanted.names}
    return replaced(study, "optimise", expressions=used | wanted.expressions)
