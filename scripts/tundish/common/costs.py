"""The limits on the work of fitting and validation. Raising one costs time or memory, and gains little.

Each heading names the benchmarks of tests/benchmarks that show what it costs. See also tuned.py.
"""

# Large tables: `sizes`
LARGE = 2000  # rows; beyond this, Gaussian processes and full cross-validation cost too much
SEARCH_ROWS = 400  # a Gaussian process's hyperparameters are fitted on at most this many
ENOUGH_UNITS, ENOUGH_IF_LARGE = 300, 30  # the inner folds stop once they have held out this many
MOST_TRAINED = 20_000  # rows in a fold of a large table, if several are needed
MOST_ANCHORS = 2000  # rows that distances are measured to
MOST_ENTRIES = 2e7  # of a design matrix that is searched for essential units
LARGEST_WORK = 2e11  # rows x weights² x epochs of one network: some seconds

# The candidates and their race: `speed`, `accuracy`
NETWORK_SIZES = (2, 5, 10, 20)
MOST_WEIGHTS = 320
WEIGHTS_PER_ROW = 1.5  # regularisation carries a network somewhat past one weight a row, but not far
EPOCHS, FEWEST_EPOCHS = 60, 20
TRIED_MEMBERS = 2  # of an ensemble
MEMBERS, LEADING_WEIGHT = 5, 0.15  # of a final ensemble, if it has at least this weight
MOST_MONOMIALS = 400
MOST_COEFFICIENTS = 45  # of a small design's response surface
INNER_FOLDS = 100  # over the root of the table's size
ONE_BY_ONE = 30  # up to this size each unit is an inner fold, and outer folds share their trials
KEPT_TRIALS, KEPT_INPUTS = 1000, 32  # sets of rows whose trials, and whose features, are kept
STRETCHES, INNER_STRETCHES = 4, 3  # of a log
LEAST_EVIDENCE = 16  # held-out rows before any candidate is dropped
FINALISTS = 12
LEAST_WEIGHT = 0.03  # lighter terms are dropped, which keeps the model small

# Between an input's few levels: `grids`
LINES = 48  # along an input, each through a row
DESIGN_ROWS, DESIGN_POINTS = 100, 256  # the most that a design error is worked out from, and where
DRAWS, MOVES, JUDGES = 96, 5, 24  # of its sequential Monte Carlo
UNSEEN_TERMS = 3  # past those that the levels can show

# Monotone responses: `monotone`
SLOPE_POINTS = 2048  # where the slope along an input is first read
SLOPE_STARTS, SLOPE_TRIES = 32, 8  # the worst of those are followed up, with so many moves a round
MENDING_ROUNDS, MENDED_STEPS = 4, 192  # searches, and the slopes that each adds to those that are mended
REVERSAL_STATIONS = 17  # of each of the LINES on which the data may disagree
SIGNED_WEIGHTS, SIGNED_NODES = 120, (4, 16)  # of a monotone network; its fewest and most nodes
SIGNED_ROWS = 256  # that it is fitted at, besides an even sample of the region
SIGNED_TRIAL_EPOCHS, SIGNED_EPOCHS = 12, 60  # under each transform, and then under the best

# Curves: `curves`, `long_curves`
MOST_COMPONENTS = 16  # of a stage
USELESS_COMPONENTS = 2  # in a row end a stage
COMPONENT_FOLDS = 8
ALIGNMENT_CELLS = 200
WORTH_ALIGNING = 0.5  # of what a few components leave of the curves as they are
CLOSE_ENOUGH = 2e-4  # of the spread: after so small an error, no other treatment is tried
STATION_ROWS = 1600  # of all runs together, that a model with the station as an input is trained on
LEAST_RUN_POINTS, MOST_RUN_POINTS = 4, 100  # of those, from one run
JUDGED_POINTS = 200  # of one run
# From so many runs on, a quick trial must come near the basis for that model to be fitted. It gets the
# benefit of the doubt: this, over the root of the number of runs.
FEW_CURVES, TRIAL_BENEFIT = 20, 12.0
EMULATOR_POINTS, EMULATOR_NODES, EMULATOR_MEMBERS = (
    16,
    20,
    4,
)  # of `physics`: points a curve, and its networks

# Fields: `fields`
MOST_SHAPES = 100  # principal components
FIELD_EVALUATIONS = 400  # of the likelihood of a shared kernel
KERNEL_FOLDS = 5  # in each of which it is found anew
CALIBRATING_RUNS = 40  # whose errors size the intervals
READ_SITES = 400  # that a peak or a share is read from

# What is held out together: `sizes`
PROBE_ROWS = 600
NEIGHBOURS = 8  # that a row is linked to, in the search for replicates
PROBES, MOST_PATTERNS = (
    32,
    120,
)  # rows compared with all others, and sets of shared inputs that are followed up

# Outcomes, bounds and campaigns: `outcomes`, `campaigns`
LATENT_ROWS, LATENT_SEARCH_ROWS = 1000, 200  # that a latent process is fitted to, and its sizes found from
LATENT_MEMBERS, LATENT_EVALUATIONS = 5, 40  # and of the likelihood, for each
WORLDS, WORLD_WAVES = 640, 384  # an even number for each member; the random features of a member's draws
LISTED_SETTINGS, POOL_POINTS = 4096, 1024  # candidates: all of a grid up to this size, or else a sample
REFINED_RUNS, REFINING_POINTS = 8, 256  # near so many of the best, so many more
SHARED_VALUES, USUAL_ROUND = 6, 4  # of `propose.same` that are tried; runs
TELLING_POINTS = 512  # candidates for runs that only teach, and points over which they do
CHANCE_POINTS = 128  # besides the rows, through which the stored terms of a chance pass
