"""The optimum on the model and its check, the runs to make next, and scatter."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from tundish.calibration.physics import Physical
from tundish.campaign.planning import plan_round
from tundish.common.files import read_runs_csv
from tundish.common.seeds import stream
from tundish.config.keys import Study
from tundish.data.dataset import Dataset, as_frame
from tundish.doe.allowed import Allowed
from tundish.errors import TundishError
from tundish.explain.space import space_of
from tundish.model.frames import input_matrix
from tundish.model.surrogate import Surrogate
from tundish.optimise.aims import quantities_in, refuse_unanswerable
from tundish.optimise.cheap_runs import with_cheap_runs
from tundish.optimise.knowledge import knowledge_of
from tundish.optimise.next_runs import propose_runs
from tundish.optimise.optimum import optimise
from tundish.optimise.reliability import Assessment, checks_in, refuse_curves_alone, settings_of
from tundish.optimise.search.state import State
from tundish.optimise.verdicts import DOUBT, with_verdicts
from tundish.runs.functions.batch import simulate_batch
from tundish.validation.skill import unskilled


def proposed_optima(
    study: Study, data: Dataset, model: Surrogate, validation: pd.DataFrame
) -> dict[str, Any]:
    refuse_unanswerable(study, data)
    random = stream(study.seed, study.name, "optimise")
    found, notes = optimise(model, space_of(model, study), data, study, random, unskilled(validation))
    runs = found[["run", *model.input_names]]
    return {"runs": runs, "proposals": found, "notes": {"missing": notes, "unfinished": []}}


def by_calibrated_physics(
    study: Study, data: Dataset, runs: pd.DataFrame, calibration: Mapping[str, Any]
) -> pd.DataFrame:
    assert study.physics
    results, failures = simulate_batch(Physical(study.physics, data).model, runs, calibration["properties"])
    if failures:
        raise TundishError("\n".join([*failures.values()][:10]))
    return results[["run", *data.response_names]]


def checked_optima(
    study: Study, data: Dataset, model: Surrogate, proposals: pd.DataFrame, checks: pd.DataFrame | None
) -> pd.DataFrame:
    """The content of optimum.csv. `checks` has the results of the proposals' runs, if they were made."""
    assert study.optimise
    if checks is not None:
        by_run = checks.set_index("run")
        proposals = proposals.assign(
            **{f"{name}_simulated": proposals["run"].map(by_run[name]) for name in data.response_names}
        )
    if checks is not None and not study.physics and study.scatter and len(proposals):
        known, found = knowledge_of(model, data, study), checks_in(proposals, data.response_names)
        pairs = zip(input_matrix(proposals, data.inputs), found.values(), strict=True)
        proposals[DOUBT] = ["; ".join(known.after_check(x, own).doubts(x)) for x, own in pairs]
    predicted = quantities_in(proposals, "_pred", data, study.optimise)
    judged = with_verdicts(proposals, data, study.optimise, not study.physics)
    return data.written(judged).assign(**{name: predicted.cells(name) for name in study.optimise.expressions})


def next_runs(study: Study, data: Dataset, model: Surrogate) -> dict[str, Any]:
    """A table's are a campaign's round, which begins with those that serve the objective."""
    inputs, runs, aimed = model.inputs, data.x[:0], 0
    if study.source == "table" and study.optimise:
        refuse_unanswerable(study, data)
    if study.source == "table" and (study.optimise or not data.has_wholes):
        plan = plan_round(study, data, study.propose.runs, explores=not data.has_wholes)
        inputs, runs, aimed = list(plan.scope.inputs), plan.x, plan.aimed
    if study.source != "table" or data.has_wholes:
        space, random = space_of(model, study), stream(study.seed, study.name, "propose")
        allowed = Allowed(model.inputs, study.input_limits)
        runs = propose_runs(model, space, data, study.propose.runs, random, runs, allowed)
    table = as_frame(inputs, runs)
    if study.fidelity:
        table = with_cheap_runs(
            table, aimed, model, data, study, stream(study.seed, study.name, "propose cheap")
        )
    return {"runs": table, "purposes": {"for_the_objective": aimed}}


def under_scatter(
    study: Study, data: Dataset, model: Surrogate | None, validation: pd.DataFrame, optimum: str | None
) -> dict[str, pd.DataFrame]:
    """After a search there is no `model` to go by, and `data` has every run that it made."""
    refuse_curves_alone(study, data)
    guessed = unskilled(validation)
    known = knowledge_of(model, data, study, guessed) if model else State(study, data, True).knowledge
    is_checked = optimum and model and study.source != "table"  # a calibrated simulator is only an opinion
    checks = checks_in(read_runs_csv(optimum or ""), data.response_names) if is_checked else None
    return Assessment(known, guessed).tables(settings_of(study, data.inputs, optimum), checks)
