"""Which inputs matter where along each curve, and how."""

from tundish.analysis.along import curve_effects
from tundish.analysis.sobol import indices_along
from tundish.analysis.space import space_of
from tundish.files import write_csv
from tundish.models.storage import load
from tundish.pipeline.job import step
from tundish.seeds import stream

with step(globals()) as job:
    study, model = job.study, load(job.input.model)
    space, random = space_of(model, study), stream(study.seed, study.name, "explain curves")
    write_csv(job.output.indices, indices_along(model, space, random))
    write_csv(job.output.effects, curve_effects(model, space, random))
