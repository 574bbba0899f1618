"""A study's open choices as alternatives. One that changes the data is a study of its own, under work/."""

from collections.abc import Callable, Mapping
from typing import Any

from tundish.config.experiments import plan_experiments
from tundish.config.keys import Study, StudySettings
from tundish.config.keys.checking import checked
from tundish.config.keys.choices import (
    CONFIGURED,
    GENETIC_FITNESS,
    LEAKS,
    VALIDATION,
    Alternative,
    OpenChoices,
)
from tundish.config.keys.training import Comparison, Experiment
from tundish.config.names import refuse_unknown
from tundish.errors import ConfigError, at_paths

_OF_TRAINING = {"network", "sweep", "comparisons"}
_OF_RUNS = {"design", "signal_to_noise", "simulator", "solver", "extra_runs"}
_IDLE = {
    "title",
    "paper",
    "labels",
    "units",
    "optimise",
    "scatter",
    "scatter_at",
    "window",
    "calibrate",
    "propose",
    "anova",
    "outer_array",
    "open_choices",
}
Complete = Callable[[str, StudySettings], Study]


def merged(base: Any, changes: Any) -> Any:
    if not (isinstance(base, Mapping) and isinstance(changes, Mapping)):
        return changes
    return {**base, **{key: merged(base.get(key), value) for key, value in changes.items()}}


def _rerun(study: Study, wanted: OpenChoices) -> dict[str, Experiment]:
    """Cut down as asked. A `network` that has no experiment gets a plain one."""
    experiments = study.experiments
    if study.network and not experiments:
        experiments = plan_experiments(study.replacing(comparisons={"network": checked(Comparison, {})}), "")
    found = {}
    for name, (test, repeats, settings) in experiments.items():
        kept = [s for s in settings if s.recipe.hidden in wanted.hidden.get(s.response, [s.recipe.hidden])]
        if kept and (name := name.removeprefix("comparison_")) in (wanted.rerun or [name]):
            found[name] = Experiment(test, min(repeats, wanted.repeats or repeats), kept)
    return found


def _changed(
    given: Mapping[str, Any], changes: Mapping[str, Any], name: str, path: str, complete: Complete
) -> Study:
    for key in changes.keys() & _IDLE:
        raise ConfigError(f"{path}.{key}", "this key changes no error, so there is nothing to rerun.")
    with at_paths(lambda own: path + own.removeprefix(f"studies.{name}")):
        changed = complete(name, checked(StudySettings, merged(given, changes), f"studies.{name}"))
    return changed.replacing(paper=None, optimise=None, scatter={}, calibrate=None, open_choices=None)


def with_alternatives(
    study: Study, given: Mapping[str, Any], complete: Complete
) -> tuple[Study, list[Study]]:
    """The study with its alternatives, the first as it is configured; and the studies that they need."""
    if not (wanted := study.open_choices):
        return study, []
    path, usual, found, derived = f"studies.{study.name}.open_choices", _rerun(study, wanted), [], []
    refuse_unknown(wanted.rerun, [VALIDATION, *usual], f"{path}.rerun", "an experiment of this study")
    refuse_unknown(wanted.hidden, study.outputs, f"{path}.hidden", "a response")
    listed = [
        (choice, *pair) for choice, alternatives in wanted.choices.items() for pair in alternatives.items()
    ]
    for number, (choice, label, keys) in enumerate(listed, 1):
        at, leak = f"{path}.choices.{choice}.{label}", str(keys.get("leak") or "")
        changes = {key: value for key, value in keys.items() if key != "leak"}
        refuse_unknown(filter(None, [leak]), LEAKS, f"{at}.leak", "a known leak")
        changed = _changed(given, changes, f"{study.name}/work/choice{number}", at, complete)
        if leak == GENETIC_FITNESS and not (changed.network and changed.network.genetic):
            raise ConfigError(f"{at}.leak", "this needs `network.genetic`.")
        is_replaced = changed.source == "table" and not changed.solved_elsewhere
        if is_replaced and changes and changes.keys() <= _OF_RUNS:
            continue  # the table has replaced the runs that it would change
        own_data = not changes.keys() <= _OF_TRAINING
        experiments = {
            n: e for n, e in _rerun(changed, wanted).items() if own_data or leak or e != usual.get(n)
        }
        validates = own_data and not leak and VALIDATION in (wanted.rerun or [VALIDATION])
        if not experiments and not validates:
            raise ConfigError(at, "it changes nothing that is rerun.")
        found.append(
            Alternative(choice, label, leak, changed.name if own_data else study.name, experiments, validates)
        )
        derived += [changed] * own_data
    affected = {
        name: each for name, each in usual.items() if any(name in other.experiments for other in found)
    }
    first = Alternative("", CONFIGURED, "", study.name, affected, any(other.validates for other in found))
    return study.replacing(alternatives=[first, *found] if found else []), derived
