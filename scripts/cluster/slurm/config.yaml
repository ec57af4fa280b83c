# Needs snakemake-executor-plugin-slurm. Add slurm_partition and slurm_account below if your cluster asks for them.
executor: slurm
jobs: 100
latency-wait: 60
default-resources:
  # A job that ran out of memory or minutes gets more when it is tried again.
  mem_mb: 8000 * attempt
  runtime: 120 * attempt
