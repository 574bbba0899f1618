import os

import tundish  # noqa: F401, before numpy, so that the tests have the kernels of a job

# The tests run side by side, and a job's BLAS has one thread too.
os.environ.setdefault("OMP_NUM_THREADS", "1")
