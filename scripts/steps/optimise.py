"""Search the model for the optimum or the Pareto set."""

from typing import TYPE_CHECKING

from tundish.analysis.optimum import optimise
from tundish.analysis.skill import unskilled
from tundish.analysis.space import space_of
from tundish.dataset import Dataset
from tundish.files import read_csv, write_csv, write_json
from tundish.models.storage import load
from tundish.pipeline.job import job
from tundish.seeds import stream

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log, snakemake.input, snakemake.output):
    study, model = snakemake.params.study, load(snakemake.input.model)
    data, random = Dataset.load(snakemake.input.dataset), stream(study["seed"], study["name"], "optimise")
    guessed = unskilled(read_csv(snakemake.input.validation))
    proposals, notes = optimise(model, space_of(model, study), data, study, random, guessed)
    write_csv(snakemake.output.runs, proposals[["run", *model.input_names]])
    write_csv(snakemake.output.proposals, proposals)
    write_json(snakemake.output.notes, notes)
