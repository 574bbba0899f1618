"""A study, typed and frozen. Each key is declared once, with its default, check and description."""

import math
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, StrictBool, StrictStr

from tundish.common.limits import MAX_INPUTS
from tundish.common.locations import BUILT_IN, LIBRARY
from tundish.common.plugins import shipped_papers
from tundish.config.keys.choices import Alternative, OpenChoices
from tundish.config.keys.design import Anova, Design, FactorSettings, Goal
from tundish.config.keys.fidelity import Fidelity
from tundish.config.keys.fields import (
    BY_FORM,
    Axes,
    Count,
    Distinct,
    Interval,
    Listed,
    Number,
    One,
    Refused,
    Settings,
    Several,
    Text,
    Value,
    Whole,
    key,
    matching,
    part,
    short,
)
from tundish.config.keys.questions import Calibrate, InputLimits, Optimise, Propose, Spread
from tundish.config.keys.simulators import Physics, Simulator
from tundish.config.keys.solver import Solver
from tundish.config.keys.training import Comparison, Experiment, NetworkSettings, RowChoice, Sweep, Validation
from tundish.config.keys.window import CHECK_RUNS, WindowSettings
from tundish.data.features import Feature, feature_advice
from tundish.data.field_features import field_advice

_ComparisonName = Annotated[
    Text, matching(r"\w+", "A comparison's name becomes a file name, so it holds only letters, digits and _.")
]
_StudyName = Annotated[
    Text, matching(r"\w[\w-]*", "A study's name becomes a folder, so it holds only letters, digits, _ and -.")
]


def _known_encoding(name: str) -> str:
    try:
        b"text".decode(name, "ignore")
    except (LookupError, ValueError):
        raise Refused(f"{short(name)} is not a known encoding. Some are gbk, shift_jis and cp1251.") from None
    return name


def _open_ended(ends: Any) -> Any:
    if not isinstance(ends, list) or len(ends) != 2:
        return ends
    return [
        far if end in (None, far * math.inf) else end for end, far in zip(ends, (-1e300, 1e300), strict=True)
    ]


class StudySettings(Settings):
    title: StrictStr | None = key(None, "The heading of the report.")
    paper: Text | None = key(
        None,
        "A published paper whose tables, figures and claims are rebuilt. Give the name of one that ships "
        "with Tundish, or the path of its folder.",
    )
    table: Annotated[Several[Listed[Text]] | One[Text], BY_FORM] | None = key(
        None,
        "Your table of results: CSV, TSV, aligned text or xlsx. The path is relative to the folder that you "
        "run in. For curves, it may be a list of files, and `*` in a path stands for any text.",
    )
    sheet: StrictStr | None = key(None, "The workbook's sheet, if more than one has the columns.")
    decimal: Literal[".", ","] | None = key(
        None, "The table's decimal mark, where the file does not show it."
    )
    encoding: Annotated[Text, AfterValidator(_known_encoding)] | None = key(
        None, "The encoding of a text table that is not UTF-8, UTF-16 or Windows-1252, such as `gbk`."
    )
    failure_codes: Distinct[Number] = key(
        [],
        "Numbers, such as -1, that stand for a failed run in the table. Those runs are left out and listed.",
    )
    missing: Literal["stop", "drop"] | None = key(
        None,
        "What to do if a run lacks a value or fails. `stop` ends the study, and `drop` leaves the run out "
        "and lists it in the report. By default, a search drops it, and a table of numbers may have empty "
        "responses, unless the study has `physics` or a `network`. Anything else stops the study.",
    )
    inputs: Listed[Text] = key(
        [], "The table's columns that are set before a run. A study with `factors` does not need this."
    )
    responses: Listed[Text] = key(
        [],
        "What to predict. A number that is read off a curve or a field, such as `max(T)`, can be a response "
        "too.",
    )
    along: Text | None = key(
        None,
        "For a table of curves: what they run along, such as `time`. In a wide table, the headers hold its "
        "values.",
    )
    over: Annotated[Several[Axes] | One[Text], BY_FORM] | None = key(
        None,
        "For a table of fields: the columns of the coordinates, if each row is one point. Or the one column "
        "that names each run's file.",
    )
    run_column: Text | None = key(
        None, "For a table of curves, the column that names or counts them, if it is not called `run`."
    )
    run_names: Text | None = key(
        None,
        "A pattern that reads inputs from the curves' names, such as `Oven at {T} C`. The name may be that "
        "of a file, a sheet, a title or a column, or a cell of `run_column`. `{}` stands for any text.",
    )
    replicates: dict[Text, Annotated[Distinct[Text], Field(min_length=2)]] = key(
        {}, "For each response, the columns that hold its repeated readings."
    )
    outer_array: dict[Text, list[Value]] = key(
        {},
        "For each noise factor, its level in each column of `replicates`, in the same order. The ANOVA then "
        "gives its effect, and its interactions with the inputs.",
    )
    runouts: dict[Text, Text] = key(
        {},
        "For each response, the column that says which tests were stopped early, so that their values are "
        "lower bounds. A column with the word `runout` is found without it.",
    )
    chance_of: dict[Text, Value] = key(
        {},
        "For each pass-or-fail response, the word whose chance is predicted. By default, it is `1`, `yes` "
        "or `fail`.",
    )
    blocks: Text | None = key(
        None,
        "The column that names an experiment's days or batches. The ANOVA gives each its own shift.",
    )
    categorical: Distinct[Text] = key(
        [], "Inputs whose numbers are only codes. Text columns are categorical anyway."
    )
    labels: dict[Text, StrictStr] = key(
        {}, "The names that readers see in tables and figures, for inputs, responses and expressions."
    )
    units: dict[Text, StrictStr] = key(
        {}, "The units of inputs, responses and expressions. They override those in the table's header."
    )
    bounds: dict[Text, Annotated[Interval, BeforeValidator(_open_ended)]] = key(
        {},
        "For each response, the [least, most] that it can ever be, with `null` for no end. Predictions and "
        "intervals stay within them.",
        alias="physically_possible",
    )
    monotone: dict[Text, dict[Text, Literal["rising", "falling"]]] = key(
        {}, "For each response, the inputs along which it can only be `rising` or `falling`."
    )
    whole: dict[Text, StrictBool] = key(
        {},
        "For each input, `true` if it must be a whole number and `false` if not. Give it where Tundish "
        "guesses wrongly.",
    )
    confirmed: dict[Text, Annotated[Several[list[Number]] | One[Literal["input"]], BY_FORM]] = key(
        {},
        "For each column, values that are right although they look like typing errors or failure codes. "
        "Write `input` for a true input that looks like a copy of the response.",
    )
    group: Text | None = key(
        None,
        "A column of batches. Each batch is held out whole, so the error is that for a new batch. Curves "
        "and replicates are found without it.",
    )
    always_train: RowChoice | None = key(None, "Rows that are trained on in every fold and never tested.")
    factors: dict[Text, FactorSettings] = key(
        {},
        "The inputs to plan runs for, by name. Each has a `range`, or a list of `levels`.",
        max_length=MAX_INPUTS,
    )
    design: Design = part("How the runs are planned. By default, one copy of the smallest array that fits.")
    anova: Anova = part("The classical analysis of a design.")
    signal_to_noise: dict[Text, Goal] = key(
        {},
        "For each response, whether `smaller`, `larger` or `nominal` is best, for Taguchi's S/N ratio. By "
        "default, it follows `optimise.objectives`. With neither there is no ratio.",
    )
    extra_runs: Distinct[Text] = key(
        [],
        "Your tables of further runs, such as copies of next_runs.csv. Their rows are appended to the "
        "design.",
    )
    fidelity: Fidelity | None = key(
        None, "Combines cheap and costly runs, such as those on a coarse and a fine mesh."
    )
    simulator: Simulator | None = key(None, "A Python model that gives the results of the design's runs.")
    solver: Solver | None = key(
        None,
        "An outside solver that gives the results of the design's runs. Paths are relative to the folder "
        "that you run in.",
    )
    physics: Physics | None = key(
        None,
        "A Python model whose constants are calibrated on the table. The recommended model is then built on "
        "its runs.",
    )
    network: NetworkSettings | None = key(
        None,
        "A single neural network, as in MATLAB. Sweeps and comparisons vary it. validation.csv scores it as "
        "the model `paper`.",
    )
    sweep: Sweep | None = key(None, "Train `network` at each size, leaving one row or group out at a time.")
    comparisons: dict[_ComparisonName, Comparison] = key(
        {}, "Named experiments that vary one setting of `network`, each over many seeds."
    )
    open_choices: OpenChoices | None = key(
        None, "Choices that could have been made otherwise. What they affect is rerun under each alternative."
    )
    validation: Validation = part("The cross-validation that measures the model's error.")
    optimise: Optimise | None = key(
        None,
        "Finds the best setting of the inputs, on the model or with a `budget` of real runs.",
    )
    scatter: dict[Text, Spread] = key(
        {},
        "For each input, how it varies about its setting in use. It gives the chance of breaking each limit.",
    )
    scatter_at: Annotated[list[dict[Text, Value]], Field(max_length=100)] = key(
        [],
        "Further settings at which to apply `scatter`, besides the optimum. Each needs a value for every "
        "input.",
    )
    window: WindowSettings = part("The operating window, which a study gets if `optimise` limits a result.")
    calibrate: Calibrate | None = key(None, "Find the values of some inputs from a measurement.")
    propose: Propose = part("Which runs to make next.")


class ConfigSettings(Settings):
    seed: Whole = key(1, "Fixes all random choices. The same seed gives the same results.")
    folds_per_job: Count | None = key(
        None,
        "How many validation folds one job fits. By default, jobs are sized by their cost. It never changes "
        "a result.",
    )
    recorded: Text | None = key(
        None,
        "Set only by `tundish verify`: an archive's folder of results, which are used in place of solvers "
        "and functions.",
    )
    studies: Annotated[dict[_StudyName, StudySettings], Field(min_length=1)] = key(
        about="One entry for each study. Its name is also that of its folder under results/."
    )


class Study(StudySettings):
    """With what the loader works out. A job gets only its own slice of it."""

    name: str
    seed: int
    table: str | None = None  # the first, where curves lie in several
    missing: Literal["stop", "drop"] = "stop"
    further_tables: list[str] = []
    source: Literal["table", "simulator", "solver"]  # a table wins, so that it can replace the simulations
    marks: list[str]  # the columns, other than inputs and responses, by which rows are picked
    experiments: dict[str, Experiment]
    recorded: str | None = None
    alternatives: list[Alternative] = []
    takes_typed: bool = False  # outcomes and bounds, which a search, `physics` and a `network` cannot take
    keeps_gaps: bool = False  # a gap in one response costs the others nothing
    # Taken out of `optimise`, so that its other edits plan nothing anew.
    input_limits: InputLimits = InputLimits()
    design_limits: InputLimits = InputLimits()  # the same, if the design keeps them
    # `responses` is left with the single numbers that the source gives.
    curves: dict[str, str] = {}  # what each runs along. A table or a function may yet give one number
    fields: list[str] = []  # and likewise for these
    features: dict[str, Feature] = {}
    written: dict[str, Any] = {}  # the keys that those three were taken out of, as the user gave them

    def __repr__(self) -> str:
        """Snakemake reruns a job when this changes, so it does not say where Tundish is installed."""
        return super().__repr__().replace(str(LIBRARY), BUILT_IN)

    @property
    def table_files(self) -> list[str]:
        """Every file that is read as the study's table."""
        return [self.table, *self.further_tables] if self.table else []

    @property
    def outputs(self) -> list[str]:
        return [*self.responses, *self.curves, *self.fields, *self.features]

    @property
    def number_advice(self) -> str:
        """For a study that has only curves or fields."""
        return field_advice(self.fields[0]) if self.fields else feature_advice(next(iter(self.curves)))

    def confirmed_values(self, column: str) -> list[float]:
        return given if isinstance(given := self.confirmed.get(column), list) else []

    @property
    def readings(self) -> int:
        """The most that any response has in one run."""
        return max(map(len, self.replicates.values()), default=1)

    @property
    def result_columns(self) -> list[str]:
        return [column for name in self.responses for column in self.replicates.get(name, [name])]

    @property
    def has_decks(self) -> bool:
        return self.solver is not None and not self.solver.folders and not self.recorded

    @property
    def reads_own_files(self) -> bool:
        """Its table leads to results that an archive keeps only as they were read."""
        return bool(self.solved_elsewhere or self.over)

    @property
    def replays(self) -> bool:
        """A simulator that ships with Tundish is run afresh even so."""
        own_code = self.simulator is not None and self.simulator.name not in shipped_papers()
        return bool(self.recorded) and (self.source == "solver" or (self.source == "simulator" and own_code))

    @property
    def solved_elsewhere(self) -> Solver | None:
        """The solver, if its runs are in the user's folders."""
        return self.solver if self.solver and self.solver.folders else None

    @property
    def searches(self) -> bool:
        """A table that replaces the simulator's results leaves nothing to search with."""
        return bool(self.optimise and self.optimise.budget) and self.source != "table"

    @property
    def checks_proposals(self) -> bool:
        """A table that replaces the simulator's results is another model's, so the simulator is no check."""
        if not self.optimise or self.searches:
            return False
        return (
            bool(self.physics and not self.curves)
            or self.source == "simulator"
            or (self.source == "solver" and self.optimise.run_solver)
        )

    @property
    def trains_network(self) -> bool:
        """A network takes single numbers only."""
        return bool(self.network and self.responses)

    @property
    def has_window(self) -> bool:
        """Some limit rests on a result."""
        return bool(self.optimise and self.optimise.limits.keys() - self.input_limits.limits.keys())

    @property
    def window_runs(self) -> int:
        """How many check each window. No run is made unasked beyond a budget, or by an outside solver."""
        if not self.has_window or self.source == "table":
            return 0
        is_free = self.source == "simulator" and not self.searches
        return CHECK_RUNS * is_free if self.window.runs is None else self.window.runs

    @property
    def confirms_calibration(self) -> bool:
        """A run that must be made by hand would hold up the report."""
        solves = self.source == "solver" and self.solver is not None and bool(self.solver.solve)
        return bool(self.calibrate) and (self.source == "simulator" or solves)
