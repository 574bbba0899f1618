# The inputs of the rules in simulate.smk.

from tundish.doe.factors import factors_of
from tundish.doe.layout import choose_layout

RUNS_PER_JOB, MOST_JOBS = 8, 16
SIMULATED = (*FACTORS, "responses", "curves", "fields", "simulator", "missing")


def minutes_of_share(wildcards, attempt):
    """On a cluster, a job must outlast a call that the user allows to take long."""
    simulator = study_of(wildcards).simulator
    allowed = RUNS_PER_JOB * simulator.minutes + 5 if "minutes" in simulator.model_fields_set else 0
    return max(math.ceil(allowed), 60) * 2 ** (attempt - 1)


def shares_of(wildcards):
    """A paper's simulator takes all runs at once. A function takes one at a time, so jobs share them out."""
    study, jobs = study_of(wildcards), 1
    if study.simulator.function:
        layout, copies = choose_layout(factors_of(study), study.design)
        runs = {"design": layout.runs * copies, "confirm": 1, "window": study.window_runs}.get(
            wildcards.batch
        )
        runs = runs or study.optimise.proposals
        is_round = re.fullmatch(ROUND, wildcards.batch)
        jobs = study.optimise.runs_per_round if is_round else min(math.ceil(runs / RUNS_PER_JOB), MOST_JOBS)
    stems = [f"results/{study.name}/work/shares/{wildcards.batch}.{k + 1}of{jobs}" for k in range(jobs)]
    return {"tables": [f"{stem}.csv" for stem in stems], "curves": [f"{stem}.npz" for stem in stems]}
