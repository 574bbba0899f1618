"""The keys of a user's own solver."""

from pathlib import PurePath
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from tundish.config.keys.fields import (
    BY_FORM,
    Axes,
    Count,
    Distinct,
    Label,
    Number,
    One,
    Positive,
    Refused,
    Settings,
    Several,
    Text,
    Whole,
    key,
    matching,
)

Format = Literal[
    "abaqus_field",
    "abaqus_csv",
    "abaqus_xy",
    "abaqus_dat",
    "calculix",
    "calculix_frd",
    "openfoam",
    "fluent_xy",
    "fluent_report",
    "fluent_forces",
    "fluent_integrals",
    "table",
    "vtu",
]


def _in_the_folder(file: str) -> str:
    if PurePath(file).is_absolute() or ".." in PurePath(file).parts:
        raise Refused("this must lie inside the run's folder.")
    if "**" in file:
        raise Refused("use a single * for a part of a name that varies.")
    return file


def _spelled_out(expression: object) -> object:
    return str(expression) if type(expression) in (int, float) else expression


_Output = Annotated[Text, AfterValidator(_in_the_folder)]


class Check(Settings):
    file: _Output = key(
        about="A file that must exist in the run's folder. solve.log holds what the command printed."
    )
    contains: Text | None = key(None, "Text that the file must hold.")
    lacks: Text | None = key(None, "Text that the file must not hold.")


class Response(Settings):
    file: _Output = key(
        about="The output file, in the run's folder. A pattern such as `*.dat` must match just one."
    )
    format: Format | None = key(None, "The file's layout. By default, its content tells.")
    quantity: Text = key(
        about="A column of the file, or a derived quantity such as `mises`. `tundish inspect` lists them."
    )
    place: Label | None = key(
        None,
        "A set, a surface or a region, or as a number one node or element. By default, every place in the "
        "file.",
    )
    part: Text | None = key(None, "An Abaqus part instance, where labels repeat across instances.")
    node: Whole | None = key(None, "One node, by its label.")
    element: Whole | None = key(None, "One element, by its label.")
    step: Label | None = key(
        None,
        "A step, by its number or its name. By default, the increments of all steps, and never a mode shape.",
    )
    mode: Count | None = key(None, "A mode of a frequency or buckling step.")
    nodal_diameter: Whole | None = key(
        None, "Under cyclic symmetry in CalculiX, the nodal diameter that `mode` counts within.", ge=0
    )
    time: Number | None = key(
        None,
        "The value at this time, interpolated between frames. In a harmonic response, a frequency that was "
        "computed.",
    )
    along: Text | None = key(
        None,
        "Makes it a curve: along `time` or `frequency`, a coordinate such as `x`, or another quantity in the "
        "file. `max` and `min` then reduce over the place at each station.",
    )
    over: Annotated[Several[Axes] | One[Literal["mesh"]], BY_FORM] | None = key(
        None,
        "With `mesh`, it is a field: the quantity at every node, in the last frame or at `time`. `max` and "
        "`min` then take each node's extreme over the frames. For a table, this may list the coordinates' "
        "columns.",
    )
    reduction: Literal["max", "min", "last"] = key(
        "last",
        "How several values become one. `max` and `min` work over the place and all frames. `last` takes "
        "the last frame, in which the place must have only one value.",
    )
    frames: Literal["all", "last"] = key("all", "With `last`, max and min look at the last frame only.")
    scale: Number = key(
        1, "A factor applied after the reduction: -1e-6 turns a minimum in Pa into a positive MPa."
    )
    decimal: Literal[".", ","] | None = key(
        None, "A plain table's decimal mark, where the file does not show it."
    )

    @model_validator(mode="after")
    def _one_meaning(self) -> Self:
        if isinstance(self.place, int) and (self.node, self.element) != (None, None):
            raise Refused("`node` or `element` already gives the label.", "place")
        if self.time is not None and (self.along or "").casefold() in ("time", "frequency"):
            raise Refused(f"a curve along {self.along} takes all of them. Remove this, or `along`.", "time")
        if self.over and (self.along or isinstance(self.place, int) or self.node or self.element):
            raise Refused(
                "a field is of the whole mesh, so it takes no `along`, `node` or `element`.", "over"
            )
        if self.time is not None and self.mode:
            raise Refused("a mode has no time.", "time")
        return self

    @property
    def is_number(self) -> bool:
        return not (self.along or self.over)


class Licences(Settings):
    available: Count = key(about="Tokens that the workflow may hold at once.")
    per_run: Count = key(1, "Tokens that one run takes.")
    pool: Annotated[Text, matching("[a-z][a-z0-9_]*", "Use small letters, digits and _.")] = key(
        "solver", "Studies with the same pool share its tokens."
    )
    slurm: Annotated[Text, matching(r"\w[\w.@-]*", "Give the licence's name, without a count.")] | None = key(
        None,
        "The licence's name in SLURM, such as abaqus@flexlm. Each job then asks SLURM for `per_run` of it.",
    )

    @model_validator(mode="after")
    def _enough(self) -> Self:
        if self.per_run > self.available:
            raise Refused("`per_run` is above `available`, so no run could start.")
        return self


class Solver(Settings):
    folders: Text | None = key(
        None,
        "For runs that are already solved: the column of the study's `table` that names each run's folder. "
        "The folders are only read.",
    )
    template: Text | None = key(
        None,
        "The deck, with `{{ name }}` wherever a factor or an expression goes. `{{ name:.6e }}` sets the "
        "number format.",
    )
    script: Text | None = key(
        None,
        "In place of `template`: a program that writes the deck. It is called as `SCRIPT VALUES DECK` in the "
        "run's folder, where VALUES is a JSON file of the factors and expressions by name. A .py file is run "
        "by Tundish's Python, unless `python` names another.",
    )
    python: Text | None = key(
        None, "The Python that runs `script`: its path, or a command such as `conda run -n mesh python`."
    )
    script_needs: Distinct[Text] = key(
        [],
        "Files that `script` reads, where Tundish cannot see that for itself. An edit rewrites the decks, "
        "and only a deck that changes is solved again.",
    )
    deck: Annotated[
        Text, matching(r"\w[\w.+-]*", "The deck's file name takes letters, digits and _ . + -.")
    ] = key(
        "",
        "The deck's file name. By default, it is `job` with the template's ending, or job.inp with a script.",
    )
    expressions: dict[
        Text, Annotated[Text, BeforeValidator(_spelled_out, json_schema_input_type=str | float)]
    ] = key({}, "Values derived from the factors and from earlier expressions, such as `r2: 1.5 + A`.")
    files: Distinct[Text] = key(
        [],
        "Meshes, includes and subroutines, or folders of them. Each is copied beside the deck, and an edit "
        "to one solves every run again.",
    )
    solve: Text | None = key(
        None,
        "The shell command that solves the deck, in the run's folder. It may use {deck}, {job} (the deck's "
        "name without its ending), {threads}, {memory_mb} and {project} (the folder that you run in). "
        "Leave it out to run the decks by hand.",
    )
    reads: Distinct[Text] | None = key(
        None,
        "Files, folders and patterns that `solve` reads from outside the run's folder. An edit to one "
        "solves every run again. Without this key, Tundish asks when a file changes that the command might "
        "have read.",
    )
    same_model_as: Distinct[Text] = key(
        [], "Earlier `solve` commands that solve the same model, so that their stored runs still count."
    )
    extract: Text | None = key(
        None,
        "A shell command that turns the solver's output into readable files, with the same placeholders. "
        "Changing it repeats no solve.",
    )
    extract_needs: Distinct[Text] = key(
        [], "Scripts that `extract` uses. Each is copied beside the results, and an edit extracts again."
    )
    success: list[Check] = key(
        [],
        "What must hold, besides exit code 0, before a run counts as finished. By default, CalculiX's and "
        "Abaqus's own signs of failure decide.",
    )
    responses: Annotated[dict[Text, Response], Field(min_length=1)] = key(
        about="Where each response is found, by name."
    )
    threads: Count = key(1, "Cores for one run.")
    memory_mb: Count = key(
        2000, "Memory for the solver in one run, and the value of {memory_mb}. It doubles with each retry."
    )
    minutes: Positive = key(1440, "The time limit of one attempt. A solver that passes it is stopped.")
    retries: Whole = key(0, "Further attempts at a failed run, each in a clean folder.", ge=0)
    licences: Licences | None = key(None, "A cap on the licence tokens in use at once.")
    partition: Text | None = key(None, "The SLURM partition for solver jobs.")
    modules: Distinct[Text] = key([], "Environment modules to load before `solve` and `extract`.")
    environment: Text | None = key(
        None,
        "A conda environment file for solver jobs, used with `--sdm conda`. `builtin:calculix.yaml` is the "
        "one that ships with Tundish.",
    )
    store: Text = key("store", "The folder that keeps finished runs. It must lie outside results/.")

    @property
    def job(self) -> str:
        return PurePath(self.deck).stem

    @property
    def writer(self) -> str:
        """The template or the script."""
        return self.template or self.script or ""
