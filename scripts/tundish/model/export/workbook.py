"""A model as a workbook with live formulas and no macros. Each row of its first sheet is one setting."""

import io
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from openpyxl import Workbook
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, Cell
from openpyxl.chart import Reference, ScatterChart, Series
from openpyxl.formatting.rule import FormulaRule
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.formula import ArrayFormula
from openpyxl.worksheet.worksheet import Worksheet

from tundish.errors import TundishError
from tundish.model.curves import CurveModel
from tundish.model.export.formulas import CONSTANTS, ROW, CellRange, RowPrinter, as_literal
from tundish.model.export.outline import ENDS, FLAG, FLAG_MEANS, Argument, arguments_of, notes_on, remark_on
from tundish.model.export.routines import Printable, locating, responses_of
from tundish.model.export.weights import WEIGHTS_MEAN, is_network, weight_table
from tundish.model.response import Link, ResponseModel
from tundish.model.surrogate import Surrogate

MOST_COLUMNS = 16_384  # of a sheet
FIRST_ROW = 3
# Rows are got ready until the sheet has about so many cells, which it still works out in a moment.
CELLS, FEWEST_ROWS, MOST_ROWS = 20_000, 25, 100
STATIONS = 21  # rows that draw a curve
BOLD, GREY = Font("Calibri", 11, bold=True), Font("Calibri", 9, color="595959")
TYPED, WARNED = (PatternFill("solid", start_color=own, end_color=own) for own in ("FFF9E5", "F8CBAD"))
HOW = (
    "On the sheet Predict, type or paste a setting into each row of the yellow columns.",
    "For more rows, select the whole last row by its number, and drag it down or copy it.",
    f"If {FLAG} is TRUE: {FLAG_MEANS}",
    "An input outside its own range turns orange.",
    "The working is in hidden columns to the right, and on the sheet Constants. Leave both as they are.",
    "If the results are empty in Excel's Protected View, choose Enable Editing. There are no macros.",
)


class _Column(NamedTuple):
    name: str
    hint: str
    formula: str = ""
    style: str = "General"


def _put(sheet: Worksheet, row: int, column: int, value: Any, font: Font | None = None) -> Cell:
    """Text stays text, even if it begins with =."""
    cell = sheet.cell(row, column, ILLEGAL_CHARACTERS_RE.sub(" ", value) if isinstance(value, str) else value)
    if isinstance(value, str):
        cell.data_type, cell.quotePrefix = "s", value[:1] in tuple("=+-@")
    if font:
        cell.font = font
    return cell


def _append(sheet: Worksheet, first: int, rows: Iterable[Sequence[Any]], font: Font | None = None) -> int:
    """Gives the next free row."""
    for values in rows:
        for column, value in enumerate(values, 1):
            if value == value and value != "":
                _put(sheet, first, column, value, font)
        first += 1
    return first


def _typed(k: int) -> str:
    return f"${get_column_letter(k + 1)}{ROW}"


def _as_number(printer: RowPrinter, k: int, argument: Argument) -> str:
    """What is typed for an input, as the routines take it; or empty text."""
    if not (levels := argument.variable.levels):
        return f'IF(ISNUMBER({_typed(k)}),{_typed(k)},"")'
    listed, typed = printer.constant("levels", [levels]), f'TRIM({_typed(k)}&"")'
    # MATCH alone would take * and ? for wildcards. Letter case counts only where it tells levels apart.
    fold = "LOWER" * (len({level.lower() for level in levels}) == len(levels))
    return f'IFERROR(MATCH(TRUE,EXACT({fold}(TRIM({listed})),{fold}({typed})),0)-1,"")'


def _style(model: ResponseModel | CurveModel) -> str:
    """Enough decimals to show a thousandth of how much the response varies."""
    spread, link = (
        (model.spread, None) if isinstance(model, CurveModel) else (model.interval.spread, model.link)
    )
    if link == Link.LOG or not 1e-4 < spread < 1e9:
        return "0.000E+00"
    decimals = 3 if link else max(3 - int(np.floor(np.log10(spread))), 0)
    return "0" + "." * bool(decimals) + "0" * decimals


def _results(
    model: Surrogate, arguments: list[Argument], responses: list[Printable], printer: RowPrinter
) -> list[_Column]:
    """Adds the working. A row that is not filled in works on a usual setting, and shows nothing."""
    given = [
        printer.add(each.variable.name, _as_number(printer, k, each)) for k, each in enumerate(arguments)
    ]
    taken = [
        printer.add(each.variable.name, f"IF(ISNUMBER({own.cells}),{own.cells},{as_literal(each.usual)})")
        for each, own in zip(arguments, given, strict=True)
    ]
    count, names = len(model.inputs), [each.variable.name for each in arguments]
    # A curve may be left out, unless there is nothing else.
    needed = count + (not model.responses and len(arguments) == count + 1)
    is_whole = printer.add("is filled in", f"COUNT({given[0]._replace(width=needed).cells})={needed}").cells
    x = taken[0]._replace(width=count)
    position = printer.cells_of(locating(model.domain), [x])
    columns, flags = [], [position[-1].cells]
    styles = [*map(_style, model.responses), *map(_style, model.curves)]
    for (variable, along, routine), style in zip(responses, styles, strict=True):
        k = names.index(along.name) if along else 0
        *numbers, unreached = printer.cells_of(routine, [x, *position, taken[k]])
        is_asked = f"AND({is_whole},ISNUMBER({given[k].cells}))" if along else is_whole
        flags.append(f"{is_asked}*{unreached.cells}")
        for end, own in zip(ENDS, numbers, strict=True):
            hint = {"pred": variable.measure}.get(end, "90% interval")
            columns.append(_Column(f"{variable.name}_{end}", hint, f'IF({is_asked},{own.cells},"")', style))
    flagged = printer.add("is flagged", "+".join(flags) + ">0").cells
    typed, numbers_given = (
        f"{_typed(0)}:{_typed(len(arguments) - 1)}",
        given[0]._replace(width=len(given)).cells,
    )
    faults = f"NOT(ISNUMBER({numbers_given}))*((COLUMN({typed})<={needed})+(LEN({typed})>0))"
    at_fault = printer.add(
        "first input at fault", f"IF(SUM(LEN({typed}))=0,0,IFERROR(MATCH(TRUE,{faults}>0,0),0))"
    ).cells
    warning = f'IF(AND({is_whole},{flagged}),"Outside the region of the runs","")'
    note = f'IF({at_fault},"Fill in or correct "&INDEX($1:$1,{at_fault}),{warning})'
    return [
        *columns,
        _Column(FLAG, "", f'IF({is_whole},{flagged},"")', '"TRUE";;"FALSE"'),
        _Column("note", "", note),
    ]


def _fill_row(sheet: Worksheet, row: int, shown: list[_Column], blocks: list[CellRange]) -> None:
    for k, column in enumerate(shown, 1):
        if column.formula:
            sheet.cell(row, k, "=" + column.formula.replace(ROW, str(row))).number_format = column.style
    for block in blocks:
        cells, formula = (text.replace(ROW, str(row)) for text in (block.cells, "=" + block.formula))
        sheet.cell(row, block.first, ArrayFormula(cells, formula) if block.is_array else formula)


def _guide_inputs(sheet: Worksheet, arguments: list[Argument], printer: RowPrinter, last: int) -> None:
    for k, (variable, low, high, _) in enumerate(arguments, 1):
        letter = get_column_letter(k)
        top, cells = f"{letter}{FIRST_ROW}", f"{letter}{FIRST_ROW}:{letter}{last}"
        for (cell,) in sheet[cells]:
            cell.fill, cell.number_format = TYPED, "@" if variable.levels else "General"
            cell.alignment = Alignment("right")
        if variable.levels:
            choice = DataValidation("list", printer.constant("levels", [variable.levels]), allow_blank=True)
            choice.add(cells)
            sheet.add_data_validation(choice)
        else:
            outside = f"AND(ISNUMBER({top}),OR({top}<{as_literal(low)},{top}>{as_literal(high)}))"
            sheet.conditional_formatting.add(cells, FormulaRule([outside], fill=WARNED))


def _start(sheet: Worksheet, arguments: list[Argument], inputs: int) -> None:
    """One setting. With curves, further rows follow it and step along them."""
    for k, (variable, low, high, usual) in enumerate(arguments, 1):
        _put(sheet, FIRST_ROW, k, variable.values(np.array([usual])).tolist()[0])
        for place, station in enumerate(
            np.linspace(low, high, STATIONS)[1:] if len(arguments) > inputs else (), 1
        ):
            above = f"={get_column_letter(k)}${FIRST_ROW}"
            cell = sheet.cell(FIRST_ROW + place, k, above if k <= inputs else float(f"{station:.15g}"))
            cell.number_format = "General"


def _draw_curves(book: Workbook, sheet: Worksheet, names: list[str], responses: list[Printable]) -> None:
    def column(k: int) -> Reference:
        return Reference(sheet, k + 1, FIRST_ROW, k + 1, FIRST_ROW + STATIONS - 1)

    curves = [(k, variable, along) for k, (variable, along, _) in enumerate(responses) if along]
    charts = book.create_sheet("Curves") if curves else sheet
    for place, (k, variable, along) in enumerate(curves):
        chart = ScatterChart()
        chart.title, chart.width, chart.height = f"The first {STATIONS} rows of Predict", 20, 9
        for axis, own in ((chart.x_axis, along), (chart.y_axis, variable)):
            axis.title, axis.delete = ILLEGAL_CHARACTERS_RE.sub(" ", own.title), False
        for end, title in enumerate(("prediction", "90% interval, low", "90% interval, high")):
            line = Series(column(len(names) + 3 * k + end), column(names.index(along.name)), title=title)
            line.smooth, line.marker.symbol, style = False, "none", line.graphicalProperties.line
            style.solidFill, style.width, style.dashStyle = (
                "0072B2",
                9525 if end else 25400,
                "dash" if end else "solid",
            )
            chart.series.append(line)
        charts.add_chart(chart, f"A{1 + 20 * place}")


def _about(sheet: Worksheet, model: Surrogate, arguments: list[Argument], responses: list[Printable]) -> None:
    inputs = [[v.name, v.label, v.unit, each.allowed] for each in arguments for v in [each.variable]]
    outputs = [[v.name, v.label, v.measure, remark_on(v, along)] for v, along, _ in responses]
    ends = [[f"_{end}", "", "", meaning] for end, meaning in ENDS.items()]
    row = _append(sheet, 1, [[line] for line in (*notes_on(model), "", *HOW, "")])
    for heading, rows in (
        (["Input", "Label", "Unit", "What the runs cover"], inputs),
        (["Response", "Label", "Unit", "Remark"], outputs),
        (["Column ending", "", "", "Meaning"], ends),
    ):
        row = _append(sheet, _append(sheet, row, [heading], BOLD), [*rows, []])
    for letter in "ABCD":
        sheet.column_dimensions[letter].width = 24


def _lay_out(sheet: Worksheet, shown: list[_Column], printer: RowPrinter, last: int) -> None:
    for k, (name, hint, *_) in enumerate(shown, 1):
        for row, text, font in ((1, name, BOLD), (2, hint, GREY)):
            _put(sheet, row, k, text, font).alignment = Alignment(
                "right" if k < len(shown) else "left", "top", wrap_text=True
            )
        sheet.column_dimensions[get_column_letter(k)].width = (
            32 if k == len(shown) else min(max(len(name) + 3, 14), 30)
        )
    flag, note = (get_column_letter(len(shown) - back) for back in (1, 0))
    sheet.conditional_formatting.add(
        f"{flag}{FIRST_ROW}:{note}{last}", FormulaRule([f'${note}{FIRST_ROW}<>""'], fill=WARNED)
    )
    for block in printer.blocks:
        _put(sheet, 2, block.first, block.heading, GREY)
    working = (get_column_letter(k) for k in (printer.blocks[0].first, printer.next_column - 1))
    sheet.column_dimensions.group(*working, hidden=True)
    sheet.freeze_panes = f"A{FIRST_ROW}"


def workbook(model: Surrogate) -> bytes:
    arguments, responses = arguments_of(model), responses_of(model)
    shown = [
        _Column(
            v.name, ", ".join(filter(None, [v.unit, "choose from the list" if v.levels else each.allowed]))
        )
        for each in arguments
        for v in [each.variable]
    ]
    printer = RowPrinter(len(shown) + len(ENDS) * len(responses) + 4)
    try:
        shown += _results(model, arguments, responses, printer)
        fits = max(printer.next_column - 1, *map(len, printer.constants)) <= MOST_COLUMNS
    except ValueError:  # no such column
        fits = False
    if not fits:
        raise TundishError(
            f"This model needs more than the {MOST_COLUMNS:,} columns that a spreadsheet has. Export it as "
            ".c, .py or .m, or fit fewer responses in one study."
        )
    book, last = (
        Workbook(),
        FIRST_ROW + int(np.clip(CELLS // printer.next_column, FEWEST_ROWS, MOST_ROWS)) - 1,
    )
    sheet = book.active
    sheet.title, book.properties.creator, book.calculation.fullCalcOnLoad = "Predict", "Tundish", True
    for row in range(FIRST_ROW, last + 1):
        _fill_row(sheet, row, shown, printer.blocks)
    _guide_inputs(sheet, arguments, printer, last)
    _start(sheet, arguments, len(model.inputs))
    _lay_out(sheet, shown, printer, last)
    _draw_curves(book, sheet, [each.variable.name for each in arguments], responses)
    _about(book.create_sheet("About"), model, arguments, responses)
    if is_network(model):
        weights, (heading, *rows) = book.create_sheet("Weights"), weight_table(model)
        _append(weights, _append(weights, _append(weights, 1, [[WEIGHTS_MEAN], []]), [heading], BOLD), rows)
        for k, name in enumerate(heading, 1):
            weights.column_dimensions[get_column_letter(k)].width = max(len(str(name)) + 3, 15)
    _append(book.create_sheet(CONSTANTS), 1, printer.constants)
    book.save(content := io.BytesIO())
    return content.getvalue()
