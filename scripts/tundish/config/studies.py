"""From the raw config to complete, consistent studies."""

from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from tundish.common.limits import MAX_INPUTS
from tundish.common.locations import BUILT_IN, PAPERS
from tundish.common.wording import READING
from tundish.config.choices import with_alternatives
from tundish.config.curves import built_in_curves, with_curves
from tundish.config.experiments import plan_experiments
from tundish.config.factors import check_factors
from tundish.config.fidelity import with_fidelity, with_weighed_questions, without_level
from tundish.config.fields import with_fields
from tundish.config.keys import ConfigSettings, Study, StudySettings
from tundish.config.keys.checking import checked
from tundish.config.keys.monotone import monotone_faults
from tundish.config.keys.respelling import Respelled
from tundish.config.keys.training import RowChoice
from tundish.config.names import misplaced_names, refuse_unknown, reserved_names, unknown_names
from tundish.config.outer_array import outer_array_faults
from tundish.config.simulators import with_simulators
from tundish.config.solver import check_pools, with_solver
from tundish.data.ingest.file_lists import files_matching
from tundish.doe.factors import categorical_factors, factors_of
from tundish.doe.fidelity import with_level
from tundish.doe.layout import SURFACES, usual_design
from tundish.errors import ConfigError, TundishError, at_paths, noted_in, raise_all
from tundish.meshes.mesh import AXES
from tundish.reproduction.paper import check_papers


class Config(NamedTuple):
    studies: dict[str, Study]
    folds_per_job: int | None
    derived: dict[str, Study]  # those that alternatives need


def load_config(given: Mapping[str, Any]) -> Config:
    respelled = Respelled(given)
    with at_paths(respelled.as_written):
        return _loaded(respelled.config)


def _loaded(given: Mapping[str, Any]) -> Config:
    config, faults = checked(ConfigSettings, given), list[TundishError]()
    studies: dict[str, Study] = {}
    derived: dict[str, Study] = {}
    complete = partial(_completed, seed=config.seed)
    for name, settings in config.studies.items():
        if name in reserved_names():
            cause = "one of the workflow's rules has this name. Choose another."
            faults.append(ConfigError(f"studies.{name}", cause))
        if settings.solver and f"{name}_pilot" in config.studies:
            faults.append(ConfigError(f"studies.{name}_pilot", f"this is the name of {name}'s pilot run."))
        with noted_in(faults):
            studies[name], needed = with_alternatives(
                complete(name, settings), given["studies"][name], complete
            )
            derived |= {each.name: each for each in needed}
    raise_all(faults)
    check_pools(studies.values())
    check_papers(studies)
    for own in (studies, derived):
        own.update({name: study.replacing(recorded=config.recorded) for name, study in own.items()})
    return Config(studies, config.folds_per_job, derived)


def _completed(name: str, settings: StudySettings, seed: int) -> Study:
    path = f"studies.{name}"
    derived = {"name": name, "seed": seed, "source": _source(settings, path), "marks": _marks(settings)}
    study = Study.model_construct(None, **(dict(settings) | derived), experiments={})
    first, *further = _tables(settings, name, path) or [""]
    study = study.replacing(table=first or None, further_tables=further)
    # A search learns from the runs that fail.
    study = study.replacing(missing=settings.missing or ("drop" if study.searches else "stop"))
    study = with_fidelity(study, path)
    if study.factors:
        if study.inputs and set(study.inputs) != set(study.factors):
            raise ConfigError(f"{path}.inputs", "a designed study's inputs are its factors. Remove this key.")
        design = study.design.replacing(seed=seed) if study.design.seed is None else study.design
        if design.centre_points is None and design.method in SURFACES:
            design = design.replacing(centre_points=1 if study.simulator or study.has_decks else 5)
        study = study.replacing(inputs=list(study.factors), design=design)
        if study.source == "table" and not settings.design.model_fields_set:
            study = study.replacing(design=usual_design(factors_of(study), design))
    study = _with_worksheet(with_level(study), path)
    study = with_solver(with_curves(with_fields(study, path), path), path)
    study = _with_typed_results(study, settings.missing == "stop")
    raise_all(
        ConfigError(path, f"`{key}` is missing: list the study's {key} by name.")
        for key, listed in (("inputs", study.inputs), ("responses", study.outputs))
        if not listed
    )
    faults: list[TundishError] = [*_column_faults(study, path), *outer_array_faults(study, path)]
    with noted_in(faults):
        study = with_simulators(study, path)
    study = without_level(study, settings.fidelity, path)
    with noted_in(faults):
        check_factors(study, path)
        study = with_weighed_questions(study, path)  # a search's budget needs a sound design
    with noted_in(faults):
        study = study.replacing(experiments=plan_experiments(study, path))
    faults += _monotone_faults(study, path)
    raise_all(faults)
    return study


def _with_typed_results(study: Study, stops: bool) -> Study:
    takes_typed = not (study.searches or study.physics or study.network)
    is_plain_table = study.source == "table" and not (study.curves or study.fields or study.solved_elsewhere)
    return study.replacing(takes_typed=takes_typed, keeps_gaps=takes_typed and is_plain_table and not stops)


def _source(study: StudySettings, path: str) -> str:
    if study.simulator and study.solver:
        raise ConfigError(path, "give `simulator` or `solver`, not both.")
    planning = {
        "simulator": study.simulator,
        "solver": study.solver and not study.solver.folders,
        "design": study.design.model_fields_set,
        "extra_runs": study.extra_runs,
    }
    for key, given in planning.items():
        if given and not study.factors:
            raise ConfigError(f"{path}.{key}", "this needs `factors` to plan runs from.")
    if not (study.table or study.simulator or study.solver):
        raise ConfigError(path, "say where the results come from, with `table`, `simulator` or `solver`.")
    return "table" if study.table else "simulator" if study.simulator else "solver"


def _files(table: str, path: str) -> list[str]:
    if table.startswith(BUILT_IN):
        shipped, name = {file.name: file for file in PAPERS.glob("*/*.csv")}, table.removeprefix(BUILT_IN)
        refuse_unknown([name], shipped, path, "a table that ships with Tundish")
        return [str(shipped[name])]
    return files_matching(table)


def _tables(study: StudySettings, name: str, path: str) -> list[str]:
    given = [study.table] if isinstance(study.table, str) else study.table or []
    tables = [*dict.fromkeys(file for table in given for file in _files(table, f"{path}.table"))]
    measured = [study.calibrate.measured] if study.calibrate else []
    users = {"table": tables, "extra_runs": study.extra_runs, "calibrate.measured": measured}
    for key, files in users.items():
        if any(Path(file).resolve().is_relative_to(Path("results", name).resolve()) for file in files):
            raise ConfigError(
                f"{path}.{key}", "the workflow overwrites its results. Use a copy kept elsewhere."
            )
    of_curves = {"table": tables[1:], "run_column": study.run_column, "run_names": study.run_names}
    for key in (key for key, value in of_curves.items() if value):
        if not (tables and study.along):
            what = "several files are" if key == "table" else "this is"
            raise ConfigError(f"{path}.{key}", f"{what} for a `table` of curves, with `along`.")
    return tables


def _with_worksheet(study: Study, path: str) -> Study:
    """Readings make a response, and the model takes a block as a categorical input."""
    if study.replicates and (not study.table or study.solver):
        raise ConfigError(
            f"{path}.replicates", "this names columns of results, so it needs a `table` of them."
        )
    columns = [column for taken in study.replicates.values() for column in taken]
    for column in columns:
        if columns.count(column) > 1 or column in study.inputs:
            raise ConfigError(f"{path}.replicates", f"{column!r} is also an input, or another's reading.")
    responses = [
        name
        for name in dict.fromkeys([*study.responses, *study.replicates])
        if name not in columns or name in study.replicates
    ]
    study = study.replacing(responses=responses)
    if study.replicates and READING in (*study.inputs, *responses):
        raise ConfigError(path, f"`{READING}` numbers the readings, so it cannot be an input or a response.")
    if not study.blocks or not study.inputs:
        return study
    if study.factors:
        refuse_unknown([study.blocks], study.factors, f"{path}.blocks", "a factor")
    inputs, categorical = (
        [*dict.fromkeys([*names, study.blocks])] for names in (study.inputs, study.categorical)
    )
    return study.replacing(inputs=inputs, categorical=categorical)


def _column_faults(study: Study, path: str) -> Iterator[ConfigError]:
    if len(study.inputs) > MAX_INPUTS:
        yield ConfigError(
            f"{path}.inputs", f"the study has {len(study.inputs)} inputs, and the limit is {MAX_INPUTS}."
        )
    names = study.inputs + study.outputs
    for name in study.outputs:
        if name in study.inputs:
            yield ConfigError(f"{path}.responses", f"{name!r} is also an input.")
    if "run" in names:
        yield ConfigError(path, "`run` names the rows, so it cannot be an input or a response.")
    if study.group in study.outputs:
        yield ConfigError(f"{path}.group", "folds may not depend on a response.")
    yield from unknown_names(study.categorical, study.inputs, f"{path}.categorical", "an input")
    offered = study.written.get("curves") or built_in_curves(study, path)
    yield from misplaced_names(study.bounds, study.inputs, path, "physically_possible", "an input")
    bounded = [name for name in study.bounds if name not in study.inputs]
    yield from unknown_names(bounded, [*study.outputs, *offered], f"{path}.physically_possible", "a response")
    yield from unknown_names(study.whole, study.inputs, f"{path}.whole", "an input")
    yield from unknown_names(study.signal_to_noise, study.outputs, f"{path}.signal_to_noise", "a response")
    for key, by_response in (("chance_of", study.chance_of), ("runouts", study.runouts)):
        yield from unknown_names(by_response, study.responses, f"{path}.{key}", "a response")
        if by_response and not study.takes_typed:
            yield ConfigError(f"{path}.{key}", "a search, `physics` and a `network` take plain numbers only.")
    yield from unknown_names(study.propose.same, study.inputs, f"{path}.propose.same", "an input")
    for interaction in study.anova.interactions or ():
        controls = [name for name in interaction if name not in study.outer_array]
        yield from unknown_names(controls, study.inputs, f"{path}.anova.interactions", "an input")
    expressions = list(study.optimise.expressions) if study.optimise else []
    shown = [*expressions, *offered, *offered.values(), *study.outer_array, *AXES * bool(study.fields)]
    for key, keyed in (("labels", study.labels), ("units", study.units), ("confirmed", study.confirmed)):
        more = study.result_columns if key == "confirmed" else shown
        yield from unknown_names(keyed, names + more, f"{path}.{key}", "an input or a response")


def _monotone_faults(study: Study, path: str) -> Iterator[ConfigError]:
    yield from unknown_names(study.monotone, study.outputs, f"{path}.monotone", "a response")
    for response, inputs in study.monotone.items():
        yield from unknown_names(inputs, study.inputs, f"{path}.monotone.{response}", "an input")
    # A table or a function may yet give one number for what is listed as a curve.
    curves = study.curves if study.source == "solver" else built_in_curves(study, path).keys() & study.curves
    yield from monotone_faults(study, [*study.categorical, *categorical_factors(study)], curves)


def _marks(study: StudySettings) -> list[str]:
    choices = (study.always_train, *(comparison.test for comparison in study.comparisons.values()))
    columns = [study.group, *(rows.column for rows in choices if isinstance(rows, RowChoice))]
    return sorted({*filter(None, columns)})
