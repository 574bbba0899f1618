"""Train the config's network on all rows."""

from tundish.api.network import configured_network
from tundish.common.files import read_csv, write_csv
from tundish.model.storage import save
from tundish.workflow.job import step

with step(globals()) as job:
    found = configured_network(job.study, job.data, job.units, job.model, read_csv(job.input.held_out))
    save(job.output.network, found["network"])
    write_csv(job.output.weights, found["weights"])
