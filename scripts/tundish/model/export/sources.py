"""Each export has a template with its interface and a few array functions, then routines and their tables."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from tundish.model.export.outline import described
from tundish.model.export.printing import USUAL, Language, Printer
from tundish.model.export.routines import STATION, fields_of, for_the_panel, locating, responses_of
from tundish.model.storage import as_plain
from tundish.model.surrogate import Surrogate
from tundish.model.ties import SWEEPS

HERE = Path(__file__).parent

PYTHON = Language(
    USUAL | {"power": "{} ** {}", "where": "({1} if {0} else {2})", "least": "min({})", "most": "max({})"},
    each="[{formula} for i in range({width})]",
    infinity="inf",
    statement="    {} = {}\n",
    comment="    # {}\n",
    routine="\n\ndef {name}({inputs}):\n{title}{early}{late}    return {results}\n",
    table="{}",
)
MATLAB = Language(
    USUAL
    | {"multiply": "{} .* {}", "divide": "{} ./ {}", "power": "{} .^ {}", "item": "take({}, {})"}
    | {"sum": "sum({}, 2)", "least": "min({}, [], 2)", "most": "max({}, [], 2)"}
    | {"dot": "dots({}, {})"},
    each="",
    infinity="Inf",
    statement="{} = {};\n",
    comment="% {}\n",
    routine="\nfunction results = {name}(c, {inputs})\n{title}{early}{late}results = {{{results}}};\nend\n",
    table="c.{}",
)
# A routine returns a function of the station, so that a whole curve costs little more than one point.
JAVASCRIPT = Language(
    USUAL | {"power": "pow({}, {})", "where": "({} ? {} : {})"},
    each="each({width}, (i) => {formula})",
    infinity="Infinity",
    statement="const {} = {};\n",
    comment="",
    routine="function {name}({early_inputs}) {{\n{early}return (" + STATION + ") => {{\n{late}"
    "return [{results}];\n}};\n}}\n",
    table="{}",
)


def template_text(file: str) -> str:
    return (HERE / file).read_text(encoding="utf-8")


def _template(file: str, model: Surrogate, comment: str, name: str) -> str:
    # With escapes, no name can end the comment, and the file is the same in every encoding.
    lines = (f"{comment} {line.encode('unicode_escape').decode()}\n" for line in described(model))
    text = template_text(file).replace("<name>", name).replace("<NAME>", name.upper())
    return text.replace("<description>\n", "".join(lines))


def _rows(table: np.ndarray) -> str:
    return json.dumps(table.tolist()).replace("], [", "],\n[")


def python_source(model: Surrogate, name: str = "surrogate") -> str:
    printer, responses = Printer(PYTHON), responses_of(model)
    code = "".join(map(printer.routine, [locating(model.domain), *(each.routine for each in responses)]))
    listed = "".join(
        f"    ({variable.name!a}, {along and along.name!a}, {routine.name}),\n"
        for variable, along, routine in responses
    )
    return (
        f"{_template('surrogate.py.txt', model, '#', name)}{code}\n\n"
        f"INPUTS = {[(v.name, list(v.levels)) for v in model.inputs]!a}\nRESPONSES = [\n{listed}]\n"
        + printer.tables(lambda name, table: f"{name} = {_rows(table)}")
    )


def _matlab_text(value: Any) -> str:
    """A string, or a cell array of such."""
    if not isinstance(value, str):
        return "{" + ", ".join(map(_matlab_text, value)) + "}"
    if value.isascii() and value.isprintable():
        return "'" + value.replace("'", "''") + "'"
    return f"native2unicode(uint8({list(value.encode())}), 'UTF-8')"


def _matlab_table(name: str, table: np.ndarray) -> str:
    rows = (" ".join(map(repr, row)) for row in np.atleast_2d(table).tolist())
    return f"c.{name} = [" + "\n".join(rows) + "];"


def matlab_source(model: Surrogate, name: str = "surrogate") -> str:
    printer, responses = Printer(MATLAB), responses_of(model)
    code = "".join(map(printer.routine, [locating(model.domain), *(each.routine for each in responses)]))
    variables = [*model.inputs, *model.alongs]
    names = [variable.name for variable in variables]
    columns = [names.index(each.along.name) + 1 if each.along else 0 for each in responses]
    return (
        f"{_template('surrogate.m.txt', model, '%', name)}{code}\nfunction c = stored_model()\n"
        f"c.input_count = {len(model.inputs)};\nc.names = {_matlab_text(names)};\n"
        f"c.levels = {_matlab_text(v.levels for v in variables)};\nc.station_columns = {columns};\n"
        f"c.responses = {{{', '.join(f'@{each.routine.name}' for each in responses)}}};\n"
        f"{printer.tables(_matlab_table)}end\n"
    )


def javascript_source(model: Surrogate) -> str:
    """For the page. It declares `arithmetic`, and a `model` that describes the inputs and responses."""
    printer, responses, domain = Printer(JAVASCRIPT), responses_of(model), model.domain
    routines, fields = [locating(domain), *for_the_panel(domain)], fields_of(model)
    code = "".join(map(printer.routine, [*routines, *fields, *(each.routine for each in responses)]))
    outline = {
        "inputs": as_plain(model.inputs),
        "domain": as_plain(domain),
        "responses": [{"variable": as_plain(each.variable), "link": each.link} for each in model.responses],
        "curves": [
            {key: as_plain(getattr(each, key)) for key in ("variable", "along", "ends")}
            for each in model.curves
        ],
    }
    outlined = json.dumps(outline).replace("<", "\\u003c")  # a name may hold </script>

    def table_line(name: str, table: np.ndarray) -> str:
        is_described = np.array_equal(table, domain.anchors)  # they can be most of a model
        return f"const {name} = {'model.domain.anchors' if is_described else _rows(table)};"

    template = template_text("surrogate.js.txt")
    return (
        f"const model = {outlined};\nconst arithmetic = (() => {{\n{template}"
        f"{printer.tables(table_line)}{code}return {{ dot, {', '.join(each.name for each in routines)}, "
        f"sweeps: {SWEEPS}, fields: [{', '.join(each.name for each in fields)}], "
        f"responses: [{', '.join(each.routine.name for each in responses)}] }};\n}})();"
    )
