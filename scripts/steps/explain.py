"""Which inputs matter, and how."""

from typing import TYPE_CHECKING

from tundish.analysis.effects import contour_table, effect_table
from tundish.analysis.importance import importance_table
from tundish.analysis.skill import headline_scores, unskilled
from tundish.analysis.sobol import sensitivity_table
from tundish.analysis.space import space_of
from tundish.dataset import Dataset
from tundish.files import read_csv, write_csv
from tundish.models.storage import load
from tundish.pipeline.job import job
from tundish.seeds import stream

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log, snakemake.input, snakemake.output):
    study, model = snakemake.params.study, load(snakemake.input.model)
    space, random = space_of(model, study), stream(study["seed"], study["name"], "explain")
    validation = read_csv(snakemake.input.validation)
    rmse = headline_scores(validation)["rmse"].to_dict()
    sensitivity = sensitivity_table(model, space, rmse, random, unskilled(validation))
    write_csv(snakemake.output.sensitivity, sensitivity)
    write_csv(snakemake.output.effects, effect_table(model, space, random))
    write_csv(snakemake.output.contours, contour_table(model, space, sensitivity, random))
    write_csv(snakemake.output.importance, importance_table(Dataset.load(snakemake.input.dataset), study))
