"""Put the optimum and the listed settings under scatter."""

from tundish.analysis.aims import forecast_of
from tundish.analysis.crossings import with_crossings_checked
from tundish.analysis.reliability import assessment_of, settings_of
from tundish.dataset import Dataset
from tundish.files import write_csv
from tundish.models.storage import load
from tundish.pipeline.job import step
from tundish.search.state import State

with step(globals()) as job:
    study = job.study
    if job.input.get("model"):
        model = with_crossings_checked(load(job.input.model), study.features)
        inputs, names, horizons = model.inputs, model.response_names, model.horizons
        forecast = forecast_of(model)
    else:
        made = Dataset.load(job.input.made)
        inputs, names, horizons = made.inputs, made.response_names, made.horizons
        forecast = State(study, made).belief_of(set(names))
    settings = settings_of(study, inputs, job.input.get("optimum"))
    for name, table in assessment_of(study, inputs, names, forecast, horizons).tables(settings).items():
        write_csv(job.output[name], table)
