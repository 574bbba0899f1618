"""Set the simulated values beside the predicted ones, and say whether they bear the proposals out."""

from typing import TYPE_CHECKING

from tundish.analysis.verdicts import with_verdicts
from tundish.dataset import Dataset
from tundish.files import read_runs_csv, write_csv
from tundish.ingest.join import join_batch
from tundish.pipeline.job import job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log, snakemake.input, snakemake.output):
    study, data = snakemake.params.study, Dataset.load(snakemake.input.dataset)
    optimum = read_runs_csv(snakemake.input.proposals, [v.name for v in data.inputs if v.levels])
    if snakemake.input.get("results"):
        simulated = join_batch(snakemake.input.runs, snakemake.input.results, study).set_index("run")
        for name in study["responses"]:
            optimum[f"{name}_simulated"] = optimum["run"].map(simulated[name])
    write_csv(snakemake.output[0], with_verdicts(optimum, data, study["optimise"], "physics" not in study))
