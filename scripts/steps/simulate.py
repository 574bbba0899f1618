from tundish.designs.factors import categorical_factors
from tundish.errors import TundishError
from tundish.files import write_csv
from tundish.ingest.join import read_runs
from tundish.messages import say
from tundish.pipeline.job import step
from tundish.simulators.batch import REPEAT, repeats_in, simulate_batch, simulate_curves
from tundish.simulators.finding import load_model
from tundish.traces import save_traces

with step(globals()) as job:
    study, (share, shares) = job.study, map(int, job.wildcards.share.split("of"))
    assert study.simulator
    model = load_model(
        study.simulator, list(study.factors), study.responses, categorical_factors(study), study.curves
    )
    batch = read_runs(job.input[0], study)
    repeats = batch.get(REPEAT, repeats_in(batch[list(study.factors)]))  # a round counts the earlier ones too
    runs = batch.assign(**{REPEAT: repeats})[share - 1 :: shares]
    results, failures = simulate_batch(model, runs, study.simulator.properties)
    if failures:
        lines = [f"{study.name}: {len(failures)} run(s) failed; see {job.log}.", *[*failures.values()][:10]]
        if study.missing != "drop":
            raise TundishError("\n  ".join(lines) + "\nTo go on without these, set `missing: drop`.")
        say("\n  ".join(lines))
    write_csv(job.output.table, results[["run", *study.responses]])
    finished = runs[~runs["run"].isin(failures)]
    save_traces(job.output.curves, simulate_curves(model, finished, study.simulator.properties, study.curves))
