"""How a budget falls into rounds. The Snakefile imports this file."""

from tundish.designs.extra import extra_runs
from tundish.designs.factors import factors_of
from tundish.designs.layout import planned_count
from tundish.errors import TundishError
from tundish.study import Study


def round_sizes(study: Study) -> dict[str, int]:
    """By batch, the most runs in it. A search that stops early does not reach them all."""
    if not (study.searches and study.optimise and study.optimise.budget):
        return {}
    factors, step = factors_of(study), study.optimise.runs_per_round
    try:
        added = sum(1 for _ in extra_runs(study.extra_runs, factors))
    except TundishError:  # the job that writes the design says why
        added = 0
    left = study.optimise.budget - planned_count(factors, study.design) - added
    return {f"round{k}": min(step, left - made) for k, made in enumerate(range(0, left, step), 1)}
