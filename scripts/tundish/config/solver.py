"""Checks on a study's `solver` that span several keys."""

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import PurePath

from tundish.common.expressions import names_in
from tundish.common.locations import BUILT_IN, WORKFLOW
from tundish.config.catalogues import lookups_of, refuse_unusable
from tundish.config.keys import Study
from tundish.config.keys.solver import Solver
from tundish.config.names import check_expressions, checked_store, refuse_unknown, refuse_unmatched
from tundish.doe.factors import factors_of
from tundish.errors import ConfigError


def with_solver(study: Study, path: str) -> Study:
    """Name the deck, and take the study's `responses` from the solver where none are listed."""
    if not (solver := study.solver):
        return study
    numbers = study.responses or ([] if study.curves or study.fields else list(solver.responses))
    wanted = [*numbers, *study.curves, *study.fields]
    if not study.table and not solver.folders:
        refuse_unknown(wanted, solver.responses, f"{path}.responses", "in solver.responses")
    path = f"{path}.solver"
    solver = solver.replacing(deck=solver.deck or "job" + PurePath(solver.template or "job.inp").suffix)
    if solver.folders:
        _check_folders(study, solver, path)
    else:
        _check_deck(solver, path)
        levels = {factor.name: factor.levels for factor in factors_of(study) if factor.categorical}
        stated, at = solver.expressions, f"{path}.expressions"
        solver = solver.replacing(expressions=lookups_of(study, stated) | stated)
        mentioned = (name for text in stated.values() for name in names_in(text))
        refuse_unusable(study, mentioned, [*study.factors, *solver.expressions], at)
        check_expressions(solver.expressions, study.factors, levels, at, "a factor")
        _check_commands(solver, study.factors, path)
    refuse_unmatched(solver.reads, f"{path}.reads")
    responses = {name: response for name, response in solver.responses.items() if name in wanted}
    solver = solver.replacing(
        responses={
            name: r.replacing(file=r.file.replace("{job}", solver.job)) for name, r in responses.items()
        },
        success=[check.replacing(file=check.file.replace("{job}", solver.job)) for check in solver.success],
        store=checked_store(solver.store, f"{path}.store"),
        environment=_environment(solver.environment, f"{path}.environment"),
    )
    if solver.expressions != study.solver.expressions:  # the report shows them without a catalogue's columns
        as_stated = solver.replacing(expressions=study.solver.expressions)
        study = study.replacing(written=study.written | {"solver": as_stated.given()})
    return study.replacing(solver=solver, responses=numbers)


def check_pools(studies: Iterable[Study]) -> None:
    pools: dict[str, int] = {}
    for study in studies:
        licences = study.solver and study.solver.licences
        if licences and pools.setdefault(licences.pool, licences.available) != licences.available:
            raise ConfigError(
                f"studies.{study.name}.solver.licences.available",
                f"an earlier study has {pools[licences.pool]}. Give the same, or another `pool`.",
            )


def _check_folders(study: Study, solver: Solver, path: str) -> None:
    if not study.table:
        raise ConfigError(f"{path}.folders", "this names a column of the study's `table`, and there is none.")
    if solver.folders in study.inputs:
        raise ConfigError(f"{path}.folders", "this column is also listed under `inputs`.")
    for key in ("template", "script", "script_needs", "expressions", "files", "solve", "reads", "extract"):
        if getattr(solver, key):
            raise ConfigError(f"{path}.{key}", "runs in `folders` are only read. Remove this key.")


def _check_deck(solver: Solver, path: str) -> None:
    if bool(solver.template) == bool(solver.script):
        raise ConfigError(path, "give either a `template` of the deck or a `script` that writes it.")
    if solver.python and not solver.script:
        raise ConfigError(f"{path}.python", "there is no `script` for it to run.")
    if solver.script_needs and not solver.script:
        raise ConfigError(
            f"{path}.script_needs", "there is no `script`. What the deck includes goes in `files`."
        )
    for key, files in (("files", solver.files), ("extract_needs", solver.extract_needs)):
        for name, count in Counter([solver.deck, *(PurePath(file).name for file in files)]).items():
            if name in ("", ".."):
                raise ConfigError(f"{path}.{key}", "give each file or folder by its own name.")
            if count > 1:
                raise ConfigError(f"{path}.{key}", f"two files would be named {name} in a run's folder.")


def _check_commands(solver: Solver, factors: Iterable[str], path: str) -> None:
    values = {*factors, *solver.expressions} - {"deck", "job", "threads", "memory_mb", "project"}
    for key, command in (("solve", solver.solve), ("extract", solver.extract)):
        for name in re.findall(r"(?<!\$)\{ *([^{}]+?) *\}", command or ""):
            if name in values:
                raise ConfigError(f"{path}.{key}", f"{name!r} cannot go in a command. Put it in the deck.")
    if solver.extract_needs and not solver.extract:
        raise ConfigError(f"{path}.extract_needs", "there is no `extract` command.")
    if solver.extract and not solver.solve and not solver.success:
        raise ConfigError(
            f"{path}.success", "say which files show that a run by hand is ready for `extract`."
        )


def _environment(file: str | None, path: str) -> str | None:
    if not file or not file.startswith(BUILT_IN):
        return file
    shipped = {found.name: found for found in (WORKFLOW / "envs").glob("*.yaml")}
    refuse_unknown([file.removeprefix(BUILT_IN)], shipped, path, "an environment that ships with Tundish")
    return str(shipped[file.removeprefix(BUILT_IN)])
