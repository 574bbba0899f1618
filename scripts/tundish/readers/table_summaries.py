"""Rows that sum up the runs above them, and would be trained on as runs."""

import re
import statistics
from collections.abc import Callable, Sequence
from decimal import Decimal

from tundish.errors import TundishError
from tundish.readers.table_cells import Cells, Row, cell_at, is_number, quoted
from tundish.readers.table_rows import Shape

Statistic = Callable[[list[float]], float]

_LEAST_RUNS = 3
_NAMED: dict[str, tuple[Statistic, ...]] = {
    r"(sub)?totals?|sum|summe|gesamt|somme|suma|итого|сумма|合[计計]|总计": (sum,),
    r"means?|averages?|avg|ave|mittel(wert)?|moyenne|m[eé]dia|promedio|среднее|平均[值値]?": (
        statistics.fmean,
    ),
    r"median": (statistics.median,),
    r"min(imum)?|最小[值値]?": (min,),
    r"max(imum)?|最大[值値]?": (max,),
    r"range|delta|spannweite|极差": (lambda values: max(values) - min(values),),
    r"s\.? ?d|std?\.? ?dev(iation)?|std|stand\w+ ?(dev\w*|abw\w*)|stabw|σ|标准差|標準偏差": (
        statistics.stdev,
        statistics.pstdev,
    ),
    r"var(iance)?": (statistics.variance, statistics.pvariance),
    r"count": (len,),
    r"rank|cv|cov|sem|standard error|optim(um|al)|predict(ed|ion)|target|best": (),
}
_LABELS = {
    re.compile(rf"((grand|overall) )?({words})( value)?[.:=]*( \(.*\))?", re.IGNORECASE): functions
    for words, functions in _NAMED.items()
}
_ANY_LABEL = re.compile("|".join(label.pattern for label in _LABELS), re.IGNORECASE)
_LEVEL_SUM = re.compile(r"[kK]̄?[1-9]|R|[Ll]evel ?[1-9]")  # of a range analysis. Among texts they are names


def _last_digit(value: float) -> float:
    return 10.0 ** int(Decimal(repr(value)).normalize().as_tuple().exponent)


def _sums_up(cells: Cells, above: Sequence[Row], shape: Shape, functions: Sequence[Statistic]) -> bool:
    """Whether each number is that statistic of its column, to the digits shown."""
    columns = [
        (shape.value(cells[i]), [shape.value(other[i]) for _, other in above if is_number(cell_at(other, i))])
        for i in shape.numeric
        if is_number(cell_at(cells, i))
    ]
    return bool(columns) and any(
        all(
            len(values) > 1
            and abs(function(values) - shown)
            <= min(0.51 * _last_digit(shown), 0.02 * abs(shown)) + 1e-9 * abs(shown)
            for shown, values in columns
        )
        for function in functions
    )


def _statistics(label: str) -> tuple[Statistic, ...]:
    return next((functions for name, functions in _LABELS.items() if name.fullmatch(label)), ())


def _label(rows: Sequence[Row], at: int, shape: Shape) -> str:
    """One that recurs in its column is a level or a rating."""
    for i, cell in enumerate(rows[at][1]):
        named = _ANY_LABEL.fullmatch(cell) or (i in shape.numeric and _LEVEL_SUM.fullmatch(cell))
        if named and not any(cell_at(cells, i) == cell for _, cells in rows[:at]):
            return cell
    return ""


def _is_bare_summary(cells: Cells, above: Sequence[Row], shape: Shape) -> bool:
    """A centre run may be the mean of every column, but it is written like the other runs."""

    def step(row: Cells, column: int) -> float:
        return _last_digit(shape.value(cell_at(row, column)))

    # Halfway between two levels takes another digit, in a run too.
    varied = (i for i in shape.numeric if len({cell_at(other, i) for _, other in above}) > 2)
    finer = any(step(cells, i) < min(step(other, i) for _, other in above) for i in varied)
    unlike = finer or not shape.is_complete(cells)
    return (unlike or len(shape.numeric) > 1) and _sums_up(
        cells, above, shape, (sum, statistics.fmean) if unlike else (sum,)
    )


def end_of_runs(source: str, rows: Sequence[Row], shape: Shape, keep_complete: bool) -> int:
    """The position from which there are only summaries and footnotes."""
    end = len(rows)
    while end > _LEAST_RUNS and shape.numeric:
        cells = rows[end - 1][1]
        if keep_complete and all(cell_at(cells, i) for i in shape.wanted):
            break
        if not (shape.is_stray(cells) or _label(rows, end - 1, shape)):
            end -= len(rows) < 1000 and _is_bare_summary(cells, rows[: end - 1], shape)
            break
        end -= 1
    for at in range(end, len(rows)):
        (number, cells), label = rows[at], _label(rows, at, shape)
        if label and shape.is_complete(cells) and not _sums_up(cells, rows[:end], shape, _statistics(label)):
            raise TundishError(
                f"{source}, row {number}: {quoted(label)} looks like a summary, so that the runs end at row "
                f"{rows[end - 1][0]}. Delete the row, or reword the cell if it is a run."
            )
    return end


def subtotals(rows: Sequence[Row], shape: Shape) -> set[int]:
    """The rows among the runs that sum up those since the last such row."""
    words = {cell for _, cells in rows for cell in cells if cell[:1].isalpha()}
    labels = {word: _statistics(word) for word in words if _ANY_LABEL.fullmatch(word)}
    found: set[int] = set()
    group: list[Row] = []
    closed = False
    for number, cells in rows if labels else ():
        if any(_sums_up(cells, group[-50:], shape, labels[cell]) for cell in labels.keys() & cells):
            found.add(number)
            closed = True
        else:
            group, closed = [] if closed else group, False
            group.append((number, cells))
    return found
