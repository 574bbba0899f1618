# `snakemake --profile profiles/slurm`, or `tundish run --profile slurm`. docs/solver.md explains it.
executor: slurm
jobs: 100          # in the queue at once
local-cores: 1     # small rules run on the login node, one at a time
retries: 2         # each retry doubles the job's memory and time
latency-wait: 60   # a shared file system can be slow to show a job's files
# default-resources:
#   slurm_account: my-project
#   slurm_partition: compute
