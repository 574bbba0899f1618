# Names and helpers that every stage shares.

import math
import re
from functools import cache

from tundish.api.conditions import wants_curves
from tundish.common.locations import LIBRARY, STEPS
from tundish.config.keys import Study
from tundish.workflow.code import code_hash, model_hash
from tundish.workflow.job import SNAKEMAKE_MB
from tundish.workflow.own_files import MARKER

ENVIRONMENT = "../envs/tundish.yaml"
DATASET = "results/{study}/work/dataset.npz"
FOLDS = "results/{study}/work/folds.json"
# The same with the runs of a search. Experiments on a network, ANOVA and papers keep to the design.
SEARCHED_DATASET = "results/{study}/work/searched_dataset.npz"
SEARCHED_FOLDS = "results/{study}/work/searched_folds.json"
MODEL = "results/{study}/model.json"
VALIDATION = "results/{study}/validation.csv"
FACTORS = ("factors", "categorical", "fidelity.input", "fidelity.best", "fidelity.cost")
# What it takes to read a batch's results.
BATCH = (*FACTORS, "responses", "curves", "fields", "features", "missing", "keeps_gaps", "failure_codes")
FIELD_COPIES = 4
ROUND = r"round\d+"


wildcard_constraints:
    study="|".join(map(re.escape, STUDIES)),
    batch=f"design|check|confirm|window|{ROUND}",


def study_of(wildcards):
    return STUDIES[wildcards.study]


def studies_with(condition):
    """A wildcard constraint that keeps a rule to the studies that have a key, or meet a condition."""
    holds = condition if callable(condition) else lambda study: getattr(study, condition)
    return "|".join(re.escape(name) for name, study in STUDIES.items() if holds(study)) or "(?!)"


def step(name, *keys, reaches=lambda wildcards: ()):
    """A rule's parameters: its slice of the study, and its code. Only a change to these reruns it.

    `reaches` gives the code that the step finds by name. Snakemake compares a list, but no other object.
    """

    def code(wildcards):
        models = [getattr(study_of(wildcards), key) for key in ("simulator", "physics") if key in keys]
        states = [model_hash(model, workflow.dryrun) for model in models if model]
        return [code_hash(STEPS / f"{name}.py", *reaches(wildcards)), *states]

    return {"study": lambda wildcards: [study_of(wildcards).only("name", *keys)], "code": code}


def needs(mb, minutes, per_input_mb=0):
    """What a job asks of a cluster, doubled with each retry. A step may hold its input many times over."""

    def memory(wildcards, input, attempt):
        # A field's arrays are large already, and are worked on in pieces.
        copies = per_input_mb and (FIELD_COPIES if study_of(wildcards).fields else per_input_mb)
        return int(mb + (copies and copies * input.size_mb)) * 2 ** (attempt - 1) + SNAKEMAKE_MB

    return {"mem_mb": memory, "runtime": lambda wildcards, attempt: minutes * 2 ** (attempt - 1)}


def in_results(names):
    return [f"results/{{study}}/{name}" for name in names]


def modelled_dataset(wildcards):
    return SEARCHED_DATASET if study_of(wildcards).searches else DATASET


def modelled_folds(wildcards):
    return SEARCHED_FOLDS if study_of(wildcards).searches else FOLDS


def files_of(study, batch):
    """Of a named batch. Its table of runs has `run` and the factors."""
    work = f"results/{study}/work/{batch}"
    runs = f"results/{study}/design.csv" if batch == "design" else f"{work}_runs.csv"
    return {"runs": runs, "results": f"{work}_results.csv", "curves": f"{work}_curves.npz"}


def runs_of(wildcards):
    return files_of(wildcards.study, wildcards.batch)["runs"]
