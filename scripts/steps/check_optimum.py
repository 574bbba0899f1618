"""Set the simulated values beside the predicted ones, and say whether they bear the proposals out."""

from tundish.analysis.aims import quantities_in
from tundish.analysis.verdicts import with_verdicts
from tundish.dataset import Dataset
from tundish.files import read_runs_csv, write_csv
from tundish.ingest.batches import read_batch
from tundish.pipeline.job import step

with step(globals()) as job:
    study, data = job.study, Dataset.load(job.input.dataset)
    assert study.optimise
    optimum = read_runs_csv(job.input.proposals, [v.name for v in data.inputs if v.levels])
    if job.input.get("results"):
        files = job.input.runs, job.input.results, job.input.get("curves")
        simulated = read_batch(study, data, *files).table.set_index("run")
        for name in data.response_names:
            optimum[f"{name}_simulated"] = optimum["run"].map(simulated[name])
    predicted = quantities_in(optimum, "_pred", data, study.optimise)
    optimum = with_verdicts(optimum, data, study.optimise, not study.physics)
    expressions = {name: predicted.cells(name) for name in study.optimise.expressions}
    write_csv(job.output[0], data.written(optimum).assign(**expressions))
