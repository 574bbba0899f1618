"""Checks on what a study asks of its model."""

from collections.abc import Iterator, Mapping
from itertools import product

from tundish.common.expressions import Levels
from tundish.common.limits import MAX_ROUNDS
from tundish.common.wording import series
from tundish.config.catalogues import columns_for_aims, with_columns_for_aims, with_columns_for_functions
from tundish.config.keys import Study
from tundish.config.keys.questions import Calibrate, Optimise
from tundish.config.names import check_expressions, misplaced_names, refuse_unknown, unknown_names
from tundish.doe.factors import categorical_factors, factors_of
from tundish.doe.layout import planned_count
from tundish.errors import ConfigError, TundishError, noted_in, raise_all
from tundish.readers.table_cells import as_label

SEARCH_COLUMNS = {"round", "purpose", "meets_limits", "allowed"}


def _setting_faults(study: Study, setting: Mapping[str, object], path: str) -> Iterator[ConfigError]:
    yield from unknown_names(setting, study.inputs, path, "an input")
    if absent := [name for name in study.inputs if name not in setting]:
        yield ConfigError(path, f"a setting has no value for {series(absent)}.")


def _scatter_faults(study: Study, path: str) -> Iterator[ConfigError]:
    yield from unknown_names(study.scatter, study.inputs, f"{path}.scatter", "an input")
    for name in study.scatter.keys() & {*study.categorical, *categorical_factors(study)}:
        yield ConfigError(f"{path}.scatter.{name}", "this is a category, and cannot scatter.")
    if study.scatter and not (study.optimise or study.scatter_at):
        yield ConfigError(f"{path}.scatter", "say about which setting, with `optimise` or `scatter_at`.")
    if study.scatter_at and not study.scatter:
        yield ConfigError(f"{path}.scatter_at", "this needs the study's `scatter`.")
    for setting in study.scatter_at:
        yield from _setting_faults(study, setting, f"{path}.scatter_at")


def _window_faults(study: Study, path: str) -> Iterator[ConfigError]:
    if any(study.window.model_dump(exclude_defaults=True).values()) and not study.has_window:
        yield ConfigError(path, "this needs a limit on a result, under `optimise.limits`.")
    if isinstance(study.window.about, dict):
        yield from _setting_faults(study, study.window.about, f"{path}.about")
    if study.window.runs and not (study.simulator or study.has_decks):
        yield ConfigError(f"{path}.runs", "the study has no `simulator` or `solver` that can make new runs.")


def _calibrate_faults(study: Study, wanted: Calibrate, path: str) -> Iterator[ConfigError]:
    if study.physics:
        yield ConfigError(path, "`physics` already calibrates this study's constants. Give one of the two.")
    yield from unknown_names(wanted.unknowns, study.inputs, f"{path}.unknowns", "an input")
    yield from unknown_names(wanted.known, study.inputs, f"{path}.known", "an input")
    yield from unknown_names(wanted.noise, study.outputs, f"{path}.noise", "a response")
    for name in wanted.unknowns:
        if name in wanted.known:
            yield ConfigError(f"{path}.known", f"{name!r} is also among the `unknowns`.")
        if name in (*study.categorical, *categorical_factors(study)):
            yield ConfigError(f"{path}.unknowns", f"{name!r} is a category. Give it under `known`.")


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
        factors, {"choose_from": wanted.catalogue, "for_each": wanted.for_each}.items()
    ):
        for value in listed.get(factor.name, []):
            if factor.categorical:
                refuse_unknown(
                    [as_label(str(value))], factor.levels, f"{path}.{key}", f"a level of {factor.name}"
                )
            elif isinstance(value, str):
                raise ConfigError(f"{path}.{key}", f"{factor.name!r} is a number, and cannot be {value!r}.")


def _optimise_faults(study: Study, wanted: Optimise, path: str) -> Iterator[ConfigError]:
    yield from misplaced_names(wanted.catalogue, study.outputs, path, "optimise.choose_from", "a response")
    path, known = f"{path}.optimise", [*study.inputs, *study.outputs, *wanted.expressions]
    known += columns_for_aims(study)
    for key, names in (("objectives", wanted.objectives), ("limits", wanted.limits)):
        yield from unknown_names(names, known, f"{path}.{key}", "an input, a response or an expression")
    chosen = [name for name in wanted.catalogue if name not in study.outputs]
    yield from unknown_names(chosen, study.inputs, f"{path}.choose_from", "an input")
    yield from unknown_names(wanted.for_each, study.inputs, f"{path}.for_each", "an input")
    for name in filter(study.whole.get, _fractional(wanted)):
        yield ConfigError(path, f"`whole` makes {name!r} a count, but a fraction is listed for it.")
    if wanted.run_solver and not study.has_decks:
        yield ConfigError(f"{path}.run_solver", "the study has no `solver` that can make new runs.")
    for name, limit in wanted.limits.items():
        if limit.probability and not study.scatter:
            yield ConfigError(f"{path}.limits.{name}.probability", "this needs the study's `scatter`.")


def _fractional(wanted: Optimise) -> list[str]:
    listed = (*wanted.catalogue.items(), *wanted.for_each.items())
    return [name for name, values in listed if any(not isinstance(v, str) and v % 1 for v in values)]


def _levels(study: Study, wanted: Optimise) -> Levels:
    """Only a table can tell which of its inputs are categories, and what their levels are."""
    if not study.factors:
        return dict.fromkeys(study.inputs, ())
    return {
        name: [*factor.levels, *wanted.catalogue.get(name, []), *wanted.for_each.get(name, [])]
        for factor in factors_of(study)
        if factor.levels
        for name in [factor.name]
    }


def _with_input_limits(study: Study, wanted: Optimise) -> Study:
    if not (limits := wanted.on_inputs(study.inputs)).limits:
        return study
    limits = limits.replacing(counts=sorted(filter(study.whole.get, study.whole)))
    study = study.replacing(input_limits=limits)
    return study.replacing(design_limits=limits) if study.factors and study.design.keep_limits else study


def with_questions(study: Study, path: str) -> Study:
    """An input for which a fraction is listed is no count."""
    faults: list[TundishError] = [*_scatter_faults(study, path)]
    if study.calibrate:
        faults += _calibrate_faults(study, study.calibrate, f"{path}.calibrate")
    study = with_columns_for_functions(study)
    if study.optimise:
        study = with_columns_for_aims(study, f"{path}.optimise")
    if wanted := study.optimise:
        columns, at = [*study.inputs, *study.outputs, *columns_for_aims(study)], f"{path}.optimise"
        with noted_in(faults):
            levels = _levels(study, wanted)
            check_expressions(
                wanted.expressions, columns, levels, f"{at}.expressions", "an input or a response"
            )
        faults += _optimise_faults(study, wanted, path)
        with noted_in(faults):
            if wanted.budget:
                _check_search(study, at)
        study = study.replacing(whole=study.whole | dict.fromkeys(_fractional(wanted), False))
        study = _with_input_limits(study, wanted)
    raise_all([*faults, *_window_faults(study, f"{path}.window")])
    return study
