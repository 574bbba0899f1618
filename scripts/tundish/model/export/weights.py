"""The table of a network's weights that papers print, with all that it takes to work it out by hand."""

from collections.abc import Iterator
from math import nan

from tundish.model.scaling import Encoding
from tundish.model.surrogate import Surrogate
from tundish.model.terms import Network

WEIGHTS_MEAN = (
    "Multiply each input by its scale, and add its offset. A level counts as 1 if it is the one chosen, and "
    "as 0 if not, and a property from a catalogue as its value. "
    "A hidden node is the tanh of its bias plus its weights times those scaled inputs. The "
    "output is its bias plus each node times its output weight. The response is the output times the "
    "scale in the last column, plus the offset there."
)


def is_network(model: Surrogate) -> bool:
    """Whether each response is one network of the inputs as they are, and nothing else."""
    terms = [term for response in model.responses for term in response.terms]
    return (
        len(terms) == len(model.outputs)
        and all(
            isinstance(term.shape, Network) and term.output.power == 1 and not term.encoding.floor.any()
            for term in terms
        )
        and not any(response.link or response.cheaper for response in model.responses)
    )


def feature_names(model: Surrogate, encoding: Encoding) -> Iterator[str]:
    """Such as speed, tool[cermet], or grade[density] for a property in a catalogue."""
    properties = [iter(variable.properties) for variable in model.inputs]
    for k, level in zip(encoding.column.astype(int), encoding.level.astype(int), strict=True):
        variable = model.inputs[k]
        part = variable.levels[level] if level >= 0 else next(properties[k]).name if variable.levels else ""
        yield variable.name + f"[{part}]" * bool(part)


def weight_table(model: Surrogate) -> list[list[str | float]]:
    """A heading, and for each response a row for each node and two for the scaling."""
    named = [[*feature_names(model, each.terms[0].encoding)] for each in model.responses]
    features = list(dict.fromkeys(name for names in named for name in names))
    table: list[list[str | float]] = [
        ["response", "row", *(f"weight_{name}" for name in features), "bias", "output_weight"]
    ]
    for response, names in zip(model.responses, named, strict=True):
        (term,) = response.terms
        assert isinstance(network := term.shape, Network)
        nodes = enumerate(zip(network.slopes, network.biases, network.outputs, strict=True), 1)
        for row, by_feature, bias, output in (
            *((f"hidden node {number}", *node) for number, node in nodes),
            ("output", (), network.constant, nan),
            ("scale", term.encoding.slope, nan, term.output.scale),
            ("offset", term.encoding.offset, nan, term.output.centre),
        ):
            own = dict(zip(names, map(float, by_feature), strict=False))
            table.append(
                [
                    response.variable.name,
                    row,
                    *(own.get(name, nan) for name in features),
                    float(bias),
                    float(output),
                ]
            )
    return table
