"""Measure Tundish against its peers and its targets. It exits with 1 if a target is missed.

    uv run --group bench python tests/benchmarks [NAME ...]

kernels     the trainers against JAX, scipy and LAPACK (the default; minutes)
speed       studies against commit 8e2f5aa; a fit and a million predictions against 0.1.0 and SMT
features    what each feature costs at two sizes, through the command, Snakemake and Python
workflow    both studies from nothing, on one core and on two: overhead, scaling, memory
accuracy    the recommended model against scikit-learn's Gaussian process and 0.1.0; its reported errors
real_tables the same on measured tables (--tables), against scikit-learn and CatBoost
fold_size   whether a rule can correct the reported error for the rows that a fold lacks
honesty     the headline error and the intervals on curves, replicates, logs and small designs
grids       the same between the levels of a solver's grids, arrays and composite designs
monotone    violations, error and intervals with `monotone`, and how often the data are said to disagree
outcomes    pass or fail against scikit-learn's classifiers, and bounds against dropping or replacing them
campaigns   runs by hand, round by round, on made-up truths and a grid (--grid), beside BayBE (--baybe)
intervals   the ladle's intervals at faces, corners and optima
questions   Sobol indices against exact ones, and proposed runs against random ones
search      the best design that a budget finds, against egobox's Egor
reliability probabilities of breaking a limit, against Monte Carlo on the true function
decisions   optima and their probabilities under failed runs, jumps, noise and scatter past the runs
window      operating windows against the true function's: whether they hold, and how wide they are
fidelity    cheap and costly runs against SMT's MFK and the costly runs alone; a search over both
curves      curves against principal components with stock Gaussian processes; their reported errors
calibration the intervals of calibrated unknowns, against the truth and the true function's
long_curves time and memory of a study with 1,000 and with 10,000 points a curve
fields      fields against SMT's PODI and components with stock processes; remeshing, and hot spots
large_fields  time, memory and the page's size with 20,000 and with 200,000 nodes
catalogue   errors and intervals at grades that were run and that were not, against plain levels
sizes       time and memory from 20 to 100,000 rows
"""

import argparse
import os
import re
import sys
from importlib import import_module
from pathlib import Path

NAMES = (
    "kernels",
    "speed",
    "features",
    "workflow",
    "accuracy",
    "real_tables",
    "fold_size",
    "honesty",
    "grids",
    "monotone",
    "outcomes",
    "campaigns",
    "intervals",
    "questions",
    "search",
    "reliability",
    "decisions",
    "window",
    "fidelity",
    "curves",
    "calibration",
    "long_curves",
    "fields",
    "large_fields",
    "catalogue",
    "sizes",
)
sys.path[0] = str(Path(__file__).resolve().parents[1])

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("names", nargs="*", metavar="NAME", default=["kernels"])
parser.add_argument("--yacht", type=Path, help="the UCI yacht hydrodynamics table as CSV, for `accuracy`")
parser.add_argument("--tables", type=Path, help="a folder of CSV files, each with its response last")
parser.add_argument("--grid", type=Path, help="a full grid as CSV, with the response to raise last")
parser.add_argument("--baybe", type=Path, help="the Python of an environment that has BayBE")
parser.add_argument("--seeds", type=int, default=10)
parser.add_argument("--only", type=re.compile, default="", help="a pattern for the cases to run")
parser.add_argument("--avx2", action="store_true", help="hold numba and JAX's compiler to AVX2")
parser.add_argument("--cores", type=int, default=2)
parser.add_argument("--keep", type=Path, help="a folder for `workflow` to leave its runs in")
arguments = parser.parse_args()
if unknown := set(arguments.names) - set(NAMES):
    parser.error(f"no such benchmark: {', '.join(unknown)}")

# Before numpy and JAX are imported, so that each side has one thread.
os.environ.update(
    TQDM_DISABLE="1",
    OMP_NUM_THREADS="1",
    OPENBLAS_NUM_THREADS="1",
    RAYON_NUM_THREADS="1",
    XLA_FLAGS="--xla_cpu_multi_thread_eigen=false",
)
if arguments.avx2:
    os.environ.update(NUMBA_CPU_NAME="haswell", NUMBA_CPU_FEATURES="")
    os.environ["XLA_FLAGS"] += " --xla_cpu_max_isa=AVX2"
cores, missed = os.sched_getaffinity(0), False
for name in arguments.names:
    os.sched_setaffinity(0, {min(cores)} if name == "kernels" else cores)
    for figure in import_module(f"benchmarks.{name}").figures(arguments):
        print(figure, flush=True)
        missed |= not figure.met
sys.exit(missed)
