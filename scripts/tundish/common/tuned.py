"""The values of fitting, intervals and validation that were chosen by looking at results.

Each heading names the benchmarks of tests/benchmarks that a change has to pass. What only bounds the work is
in costs.py.
"""

# The blend: `real_tables`, `accuracy`
SHRINKAGE = 20  # over the number of held-out rows: the ridge on the weights
LEASH = 3.0  # how far a member may stray from the median, in mean errors of the best one
OUTLYING = 3.5  # robust standard deviations, beyond which a row is an outlier, or a slope no chance
RATE_PENALTY = 1.0  # of a smooth process: the exponential prior on each rate
# Of a rough one, the centre and the scatter of the logarithms of: a rate times the root of the number of
# features; and the variances of the trend, the noise and the rough part.
ROUGH_PRIORS = (-0.35, 0.8), (-3.0, 1.5), (-4.0, 2.0), (-1.0, 1.5)
UNITS_PER_PARAMETER = 10  # before a fold may start from another's peak

# Intervals: `intervals`, `honesty`, `real_tables`
BULK, FEW_ERRORS = 2 / 3, 50  # with few errors, their 90% quantile is drawn toward what this one implies
TAIL_OVER_BULK = 1.95  # between the normal law's 1.7 and Laplace's 2.1
POWERS = (0.0, 0.5, 1.0)  # from errors of one size everywhere to errors in proportion to the response
WITNESSES = 4  # so many unlike candidates always finish, to show where views differ
SHARES = (1.0, 2.0)  # the typical part from disagreement over the typical rest
SOFTENING = 0.8  # the power of the disagreement
RIM = 5.0  # members also err together, most of all at the rim, where few held-out rows lie

# Small designs: `honesty`, `real_tables`
SMALL_DESIGN = 50  # settings
FEW_LEVELS = 5  # as many as a central composite design has
MOST_ESSENTIAL = 0.25  # if more units than this share are essential, the design is merely saturated
LUCK = 2.5  # over the root of the held-out settings: how far a blend's log error can be off by chance
# Decades of prior variance: the slopes' over the noise's; the others' over the slopes'; their scatter.
SURFACE_SIGNAL, SURFACE_SMALLER, SURFACE_SCATTER = (-1.5, 9.0), (-0.3, -0.3, -2.0), (0.6, 0.35, 1.2)

# Between an input's few levels: `grids`
MOST_LEVELS = 7  # through more, a polynomial swings at the ends
MOST_CORRELATED = 0.3  # two inputs of an orthogonal design that has lost or gained a few runs
LADDER = (1.0, 0.5, 0.0, -0.5, -1.0)  # Tukey's powers, where 0 stands for the logarithm
USUAL_DECAY, DECAY_SCATTER = 0.22, 0.7  # a term's size over that of the one before; its logarithm's scatter
INDEPENDENT_LINES = 2  # what all the parallel lines along an input are worth
ROUGHEST = 1 / 8  # the share of a grid's contrasts, those of the highest orders, that shows the noise
SURE_OF_NOISE = 0.999
SPECIMEN_NOISE = 0.002  # of the spread. Noisier curves are specimens, each with a scatter of its own

# Monotone responses: `monotone`
SLOPE_REACHES = (0.4, 0.25, 0.15, 0.08, 0.03, 0.01)  # of each range: the rounds that follow up a low slope
LEAST_DAMPING = 1e-10  # of a monotone network's steps
CLOSE_NETWORK = 0.6  # of the members' disagreement: a network this near the model needs no rival
MENDING_RATE, MENDING_NUGGET = 1.0, 1e-2  # of the bumps that mend a model: how narrow, how free at the rows
OVERSHOOT = 0.3  # they lift a wrong slope past 0 by this share of it
TILT_MARGIN = 1.5  # the tilt over the worst slope that is left
SPARE_WIDTH = 0.7  # the share of a half-width that such a change may take up before the band is widened
CLEAR_REVERSAL = 1.25  # a move the wrong way over what its errors allow, if the data are to disagree
RINGING, RINGING_ROWS = 0.03, 2.5  # they allow this share of the response's range, and that over the rows

# A series of conditions: `honesty`
UNEVEN = 3.0  # its widest step over its narrowest
SCATTERED_DECAY = 2.0  # where the error falls by a lower power of the levels, they have scatter of their own
GAP_POWER, LEAST_BETWEEN = 1.3, 0.15  # how fast the error between them falls beyond that, and how far

# Curves: `curves`
LEAST_STAGE_RUNS = 5  # that a stage needs for components of its own
NEXT_STAGE = 0.6  # the share of a stage's runs that the next one keeps
MINOR_COMPONENT = 0.08  # below this share of the squared error so far, it is not worth a model
USELESS_COMPONENT = 0.8  # the share of its variance that its model misses
KNOT_TOLERANCE = 0.2  # of the held-out error
ALIGNMENT_COMPONENTS, LEAST_ALIGNED_POINTS = 3, 16  # that judge an alignment; of a run
FEW_RUNS_AN_INPUT, LEAST_RIM_WEIGHT = 3, 0.3  # so few runs all lie on the rim of the others
EMULATOR_MARGIN = 0.1  # of each input's range: how far past the rows `physics` is run

# Fields: `fields`
# The centre and the scatter of the priors on: a feature's power; the logarithms of its rate times the root of
# the number of features, and of its gain; and those of the trend's and the noise's variances.
FIELD_PRIORS = ((0.0, 0.7), (-0.5, 1.5), (-3.0, 2.0), (-2.0, 4.0), (-9.0, 5.0))
BRIDGED = 0.7  # the most that a rate times the widest gap in its feature may be
TELLING_SCORES = 4  # all of a field's scores count as so many against those priors
FIELD_PREFERENCE = 2  # a treatment's weight is one over its squared error, to this power

# The region: `real_tables`, `honesty`
MANY_INPUTS = 8  # from so many on, an ordinary row sets a record in one
RARE_ROWS, RARE_SHARE = 4, 0.25  # a rare level has at most so many settings, and this share of the commonest
RARE_DOUBT = 4.0  # standard deviations of the response, at one range from a level's only row
TIED = 0.9  # the share of an input's variance that the others explain: a variance inflation of 10
TIE_CHANCE = 1e-4  # of so close a fit to unrelated inputs
TIE_MARGIN = 1.3  # new rows may scatter this much wider about a tie than the table's did
SUM_ROUNDING = 0.002  # three thirds may be typed as 33.3 each
MOST_ROUNDING = 0.025  # of a sum whose parts were weighed or rounded

# What is held out together: `honesty`
RADII = tuple(0.064 / 2**k for k in range(9))  # of replicates, as shares of each input's range
STEADY = 0.15  # the share of further merges that doubling a radius may bring, if it lies in a gap
LEAST_MERGED = 0.03  # fewer rows than this share meet by chance
AGREEMENTS = ((0.0, 0.0), (0.004, 0.008), (0.02, 0.04))  # as many rows must agree tightly as loosely
HELD = 0.1  # an input that moves by less than this share of its range within every curve is held
HARDER, MUCH_HARDER = 1.5, 4.0  # the error on a whole curve over that on one row
SMALL_FACTORIAL = 30  # settings, up to which a slice has to be much harder
EASIER = 1.25  # the doubt at a new condition over that at a held-out row
LEAST_LOG_ROWS = 24
LEAST_MEMORY, SURE_OF_MEMORY = 0.35, 4.0  # a log's lag-one correlation, and its standard errors above 0
SORTED = 0.98  # the share of a column's steps that go one way
FIRST_PAST = 0.4  # the share of a log that is only ever trained on

# When a model may give advice: `accuracy`, on pure noise
POOR_R2, USELESS_R2 = 0.3, 0.1
POOR_SAVING, USELESS_SAVING = 0.15, 0.05  # the same for an outcome, as shares of the usual log loss
TELLING_LOG_ODDS = 2.0  # saved over all rows: the outcomes are 7 times as likely as by the usual share

# Outcomes, bounds and campaigns: `outcomes`, `campaigns`
# The median and the logarithm's scatter of: a rate and a slope, each times the root of the number of inputs;
# the curved part; the noise. Last, the constant, and the scatter that the slopes and the curved part share.
NUMBER_SIZES = (1.2, 0.8), (0.8, 0.8), (1.0, 0.7), (0.15, 1.2), (1.0, 0.0)
OUTCOME_SIZES = (1.2, 0.7), (1.5, 0.7), (1.5, 0.7), (1.0, 1e-3), (1.5, 1.0)
BEND = 0.7  # the size of a square's term over that of its slope
DECADES = 100  # its largest value over its least, from which a response may be modelled by its logarithm
APART = 0.1  # of the ranges, between two runs of a round
SAME_SETTING = 0.02  # and between a run and the setting that was meant
REFINING_REACHES = (0.15, 0.07, 0.025)  # of the ranges
LEAST_GAIN = 1e-4  # of the objective's spread, under which a run is better spent on learning
COSTLY_CAUTION = 0.15  # of an objective's measured range: an optimum so far behind a run is given less margin
WORLD_DOUBT = 1.25  # over the process's own, whose sizes are only estimates
SURE_OF_LIMITS = 0.9  # the chance that the best run truly meets them
# A campaign may stop after so many runs for each input, if it can gain under this share of its results' range
RUNS_PER_INPUT, TRIFLING_GAIN = 4, 0.02
LEAST_WINDOW = 0.05  # of the region. While all results are alike, runs go on until they would have met it
LEVEL_DISTANCE = 0.4  # the size of a level's feature, where a number's runs from -1 to 1

# Where runs fail: made-up regions, such as `REGIONS` in tests/search/test_knowledge.py
FADED = 0.25  # the weight of an input that seems to play no part. At 0, a weak cause would be missed
FADING_ODDS = 3  # times as likely that it must make the runs, or edges that all inputs shape would suffer
