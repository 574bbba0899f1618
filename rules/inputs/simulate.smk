# The inputs of the rules in simulate.smk.

import math

from tundish.designs.factors import factors_of
from tundish.designs.layout import choose_layout

RUNS_PER_JOB, MOST_JOBS = 8, 16
SIMULATED = (*FACTORS, "responses", "simulator", "missing")


def shares_of(wildcards):
    """A paper's simulator takes all runs at once. A function takes one at a time, so jobs share them out."""
    study, jobs = study_of(wildcards), 1
    if study.simulator.function:
        layout, copies = choose_layout(factors_of(study), study.design)
        runs = layout.runs * copies if wildcards.batch == "design" else study.optimise.proposals
        jobs = ROUNDS[study.name].get(wildcards.batch) or min(math.ceil(runs / RUNS_PER_JOB), MOST_JOBS)
    return [f"results/{study.name}/work/shares/{wildcards.batch}.{k + 1}of{jobs}.csv" for k in range(jobs)]
