"""What every export tells its reader about the inputs and the responses."""

from collections.abc import Iterator
from typing import NamedTuple

from tundish import __version__
from tundish.common.wording import series
from tundish.data.dataset import Variable
from tundish.data.features import FAR
from tundish.model.export.weights import is_network
from tundish.model.surrogate import Surrogate

ENDS = {"pred": "the prediction", "low": "the low end of its 90% interval", "high": "the high end of it"}
FLAG = "extrapolating"
FLAG_MEANS = (
    "The setting lies outside the region that the runs cover, so the prediction is not to be trusted."
)


class Argument(NamedTuple):
    """An input, or what a curve runs along, with the range that the runs cover."""

    variable: Variable
    low: float
    high: float
    usual: float  # its value in the run that is nearest the middle of the region

    @property
    def allowed(self) -> str:
        if self.variable.levels:
            return "one of " + ", ".join(f'"{level}"' for level in self.variable.levels)
        return f"{'a whole number, ' * self.variable.count}{self.low:.10g} to {self.high:.10g}"


def arguments_of(model: Surrogate) -> list[Argument]:
    """The inputs, and then what its curves run along."""
    domain = model.domain
    found = [
        *map(Argument, model.inputs, *(own.tolist() for own in (domain.low, domain.high, domain.middle())))
    ]
    for along in model.alongs:
        ends = [curve.ends for curve in model.curves if curve.along.name == along.name]
        first, last = float(min(own[0] for own in ends)), float(max(own[1] for own in ends))
        found.append(Argument(along, first, last, first))
    return found


def remark_on(variable: Variable, along: Variable | None) -> str:
    """What a response's name and unit leave unsaid."""
    if along:
        return f"a curve along {along.name}"
    if variable.outcome:
        return "from 0 to 1"
    ends = [f"{end:.10g}" for end in variable.horizon if abs(end) < FAR]
    return f'the runs end at {series(ends)}, so a value there means "not by then"' if ends else ""


def notes_on(model: Surrogate) -> Iterator[str]:
    what = "network" if is_network(model) else "model"
    yield f'The {what} of the study "{model.study}", exported by Tundish {__version__}.'
    if model.best_level:
        yield "Every prediction is for {} at {}.".format(*model.best_level)
    if model.fields:
        names = series([each.variable.name for each in model.fields])
        yield f"It leaves out the values of {names} on the mesh. `tundish predict --fields` gives those."


def _named(variable: Variable, remark: str) -> str:
    title = f"{variable.name}: {variable.title}" if variable.label else variable.title
    return f"{title}, {remark}" if remark else title


def described(model: Surrogate) -> Iterator[str]:
    """Lines for the head of a source file. They hold the user's text as it is."""
    yield from notes_on(model)
    yield "Inputs, with the ranges that the runs cover:"
    yield from (f"  {_named(each.variable, each.allowed)}" for each in arguments_of(model))
    yield "Responses:"
    yield from (f"  {_named(each.variable, remark_on(each.variable, None))}" for each in model.responses)
    yield from (f"  {_named(each.variable, remark_on(each.variable, each.along))}" for each in model.curves)
