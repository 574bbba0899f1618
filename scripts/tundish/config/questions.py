"""Checks on what a study asks of its model."""

from itertools import product

from tundish.config.names import check_expressions, refuse_unknown
from tundish.designs.factors import categorical_factors, factors_of
from tundish.designs.layout import planned_count
from tundish.errors import ConfigError
from tundish.limits import MAX_ROUNDS
from tundish.readers.table_cells import as_label
from tundish.study import Study
from tundish.study.questions import Calibrate
from tundish.wording import series

SEARCH_COLUMNS = {"round", "purpose", "meets_limits", "allowed"}


def _check_scatter(study: Study, path: str) -> None:
    refuse_unknown(study.scatter, study.inputs, f"{path}.scatter", "an input")
    for name in study.scatter.keys() & {*study.categorical, *categorical_factors(study)}:
        raise ConfigError(f"{path}.scatter.{name}", "this is a category, and cannot scatter.")
    if study.scatter and not (study.optimise or study.scatter_at):
        raise ConfigError(f"{path}.scatter", "say about which setting, with `optimise` or `scatter_at`.")
    if study.scatter_at and not study.scatter:
        raise ConfigError(f"{path}.scatter_at", "this needs the study's `scatter`.")
    for setting in study.scatter_at:
        refuse_unknown(setting, study.inputs, f"{path}.scatter_at", "an input")
        if absent := [name for name in study.inputs if name not in setting]:
            raise ConfigError(f"{path}.scatter_at", f"a setting has no value for {series(absent)}.")


def _check_calibrate(study: Study, wanted: Calibrate, path: str) -> None:
    if study.physics:
        raise ConfigError(path, "`physics` already calibrates this study's constants. Give one of the two.")
    refuse_unknown(wanted.unknowns, study.inputs, f"{path}.unknowns", "an input")
    refuse_unknown(wanted.known, study.inputs, f"{path}.known", "an input")
    refuse_unknown(wanted.noise, study.outputs, f"{path}.noise", "a response")
    for name in wanted.unknowns:
        if name in wanted.known:
            raise ConfigError(f"{path}.known", f"{name!r} is also among the `unknowns`.")
        if name in (*study.categorical, *categorical_factors(study)):
            raise ConfigError(f"{path}.unknowns", f"{name!r} is a category. Give it under `known`.")


def _check_search(study: Study, path: str) -> None:
    assert study.optimise and study.optimise.budget
    if not (study.simulator or study.has_decks):
        cause = "a search needs a `simulator` or a `solver` that can make new runs."
        raise ConfigError(
            f"{path}.budget", f"{cause} For runs made by hand, next_runs.csv serves the objective."
        )
    if not study.searches:
        return
    wanted, factors = study.optimise, factors_of(study)
    if (left := study.optimise.budget - planned_count(factors, study.design)) < 0:
        cause = f"it includes the design, which alone has {study.optimise.budget - left} runs."
        raise ConfigError(f"{path}.budget", cause)
    if left > MAX_ROUNDS * wanted.runs_per_round:
        raise ConfigError(f"{path}.runs_per_round", f"a search has at most {MAX_ROUNDS} rounds. Raise this.")
    if study.physics:
        raise ConfigError(f"{path}.budget", "a search cannot be combined with `physics`.")
    for name in SEARCH_COLUMNS.intersection([*study.inputs, *study.outputs, *wanted.expressions]):
        raise ConfigError(f"{path}.budget", f"search.csv has a column {name!r} of its own. Rename yours.")
    for factor, (key, listed) in product(
        factors, {"catalogue": wanted.catalogue, "for_each": wanted.for_each}.items()
    ):
        for value in listed.get(factor.name, []):
            if factor.categorical:
                refuse_unknown(
                    [as_label(str(value))], factor.levels, f"{path}.{key}", f"a level of {factor.name}"
                )
            elif isinstance(value, str):
                raise ConfigError(f"{path}.{key}", f"{factor.name!r} is a number, and cannot be {value!r}.")


def with_questions(study: Study, path: str) -> Study:
    """An input for which a fraction is listed is no count."""
    _check_scatter(study, path)
    if study.calibrate:
        _check_calibrate(study, study.calibrate, f"{path}.calibrate")
    if not (wanted := study.optimise):
        return study
    path, columns, whole = f"{path}.optimise", study.inputs + study.outputs, dict(study.whole)
    check_expressions(wanted.expressions, columns, f"{path}.expressions", "an input or a response")
    known = columns + list(wanted.expressions)
    for key, names in (("objectives", wanted.objectives), ("limits", wanted.limits)):
        refuse_unknown(names, known, f"{path}.{key}", "an input, a response or an expression")
    for key, listed in (("catalogue", wanted.catalogue), ("for_each", wanted.for_each)):
        refuse_unknown(listed, study.inputs, f"{path}.{key}", "an input")
        for name, values in listed.items():
            fractional = any(not isinstance(value, str) and value % 1 for value in values)
            if fractional and whole.setdefault(name, False):
                raise ConfigError(path, f"`whole` makes {name!r} a count, but a fraction is listed for it.")
    if wanted.run_solver and not study.has_decks:
        raise ConfigError(f"{path}.run_solver", "the study has no `solver` that can make new runs.")
    for name, limit in wanted.limits.items():
        if limit.probability and not study.scatter:
            raise ConfigError(f"{path}.limits.{name}.probability", "this needs the study's `scatter`.")
    if wanted.budget:
        _check_search(study, path)
    return study.replacing(whole=whole)
