"""The report's part on the operating window."""

from collections.abc import Iterator

import pandas as pd

from tundish.common.files import read_json
from tundish.common.wording import counted, percent, series
from tundish.optimise.verdicts import CONFIRMED, NARROWED
from tundish.optimise.window.words import ANY_LEVEL, CHOSEN, FAILED_RUNS, FOLLOWS, HELD
from tundish.report.exhibits import Exhibits
from tundish.report.results import HEADINGS, Results
from tundish.report.run_names import run_legend, setting_name

MOST_INPUTS = 8  # in a sentence
NUMBERS = ("design", "low", "high", "alone_low", "alone_high")


def _table(results: Results) -> pd.DataFrame:
    return results.table("window.csv", [*NUMBERS, "low_set_by", "high_set_by"])


def _free(window: pd.DataFrame) -> pd.DataFrame:
    free = window[~window["low_set_by"].isin([HELD, FOLLOWS, ANY_LEVEL])]
    return free.astype(dict.fromkeys(NUMBERS, float))


def _about(results: Results, run: str) -> str:
    return "the setting of `window.about`" if run == CHOSEN else setting_name(results, run)


def _range(results: Results, name: str, low: float, high: float) -> str:
    ends = f"from {low:.12g} to {results.as_typed(name, high)}"
    return f"{results.label(name)} {ends if low < high else 'at ' + results.as_typed(name, low)}"


def _ranges(results: Results, run: str, window: pd.DataFrame) -> str:
    ranges = [_range(results, row.input, row.low, row.high) for row in _free(window).itertuples()]
    held = window[window["low_set_by"] == HELD]
    values = [
        f"{results.label(name)} at "
        + (value if results.variable(name).levels else results.as_typed(name, float(value)))
        for name, value in zip(held["input"], held["design"], strict=True)
    ]
    values += [f"any {results.label(name)}" for name in window["input"][window["low_set_by"] == ANY_LEVEL]]
    followers = [results.label(name) for name in window["input"][window["low_set_by"] == FOLLOWS]]
    return (
        f"The operating window about {_about(results, run)}: {series(ranges, MOST_INPUTS)}"
        + (f", with {series(values, MOST_INPUTS)}" if values else "")
        + (f", while {series(followers)} follow{'s' * (len(followers) == 1)} the others" if followers else "")
        + "."
    )


def _standing(results: Results, run: str, window: pd.DataFrame) -> Iterator[str]:
    free, (verdict, reason) = _free(window), window[["verdict", "verdict_reason"]].iloc[0]
    if len(outside := free[~free["design"].between(free["low"], free["high"])]):
        names = series([results.label(name) for name in outside["input"]], MOST_INPUTS)
        is_by_failure = (outside[["low_set_by", "high_set_by"]] == FAILED_RUNS).any(axis=None)
        cause = "a limit" + " or a failed run" * bool(is_by_failure)
        yield f"That setting itself lies outside the window in {names}, since it is too near {cause}."
    spans = read_json(results.file("work/window_notes.json"))["spans"][run]
    if ranges := [
        f"{results.quantity(name)} from {results.rounded(name, low)} to {results.amount(name, high)}"
        for name, (low, high) in spans.items()
    ]:
        yield f"It goes by the limits alone, and allows {series(ranges)}."
    if verdict == CONFIRMED:
        count = int((results.runs("window_runs.csv")["window_of"].astype(str) == run).sum())
        yield f"It held in {counted(count, 'check run')}, made where a limit was likeliest to break."
    elif verdict == NARROWED:
        yield f"It was narrowed after its check runs, in which {reason}. The narrower window was not run."
    elif (
        results.study.source != "table"
        and results.study.window.runs is None
        and not results.study.window_runs
    ):
        yield "No run has checked it. `window: {runs: 4}` makes four."


def _claim(results: Results, where: str) -> str:
    chance = percent(results.study.window.chance, 4)
    return f"Anywhere in {where}, the chance that all limits hold is at least {chance}."


def _notes(results: Results, kind: str = "missing") -> list[str]:
    return list(read_json(results.file("work/window_notes.json"))[kind])


def window_sentences(results: Results, brief: bool = True) -> list[str]:
    """If `brief`, several windows are only counted."""
    if not results.study.has_window:
        return []
    windows, missing = dict(list(_table(results).groupby("run", sort=False))), _notes(results)
    if brief and len(missing) > 1:
        missing = [f"In {len(missing)} cases there is no operating window."]
    if brief and len(windows) > 1:
        narrowed = sum(own["verdict"].iloc[0] == NARROWED for own in windows.values())
        said = f"There are {len(windows)} operating windows in window.csv. {_claim(results, 'one')}"
        return [said + f" After their check runs, {narrowed} had to be narrowed." * bool(narrowed), *missing]
    claim = [_claim(results, "it")] * (len(windows) == 1)
    said_of = (
        " ".join([_ranges(results, run, own), *claim, *_standing(results, run, own)])
        for run, own in windows.items()
    )
    return [
        *_notes(results, "remarks"),
        *[_claim(results, "a window")] * (len(windows) > 1),
        *said_of,
        *missing,
    ]


def _for_readers(results: Results, table: pd.DataFrame) -> pd.DataFrame:
    def typed(name: str, cell: object) -> object:
        return cell if results.variable(name).levels or pd.isna(cell) else f"{float(str(cell)):.12g}"

    limits = {name: f"limit on {results.label(name)}" for name in results.wanted.limits}
    read = table.assign(**{column: [*map(typed, table["input"], table[column])] for column in NUMBERS})
    read = read.replace({"low_set_by": limits, "high_set_by": limits}).drop(
        columns=["chance", "verdict", "verdict_reason"]
    )
    read["input"] = [results.variable(name).title for name in table["input"]]
    return read if table["run"].nunique() > 1 else read.drop(columns="run")


def _for_the_panel(results: Results, window: pd.DataFrame) -> dict[str, object]:
    """A block is left out, since any level will do."""
    rows = [row for row in window.itertuples() if row.low_set_by != ANY_LEVEL]
    return {
        "ranges": {row.input: [float(row.low), float(row.high)] for row in rows if row.low_set_by != HELD},
        "held": {
            row.input: row.design if results.variable(row.input).levels else float(row.design)
            for row in rows
            if row.low_set_by == HELD
        },
        "following": [row.input for row in rows if row.low_set_by == FOLLOWS],
        "case": list(results.wanted.for_each),
    }


def add_window(results: Results, exhibits: Exhibits) -> None:
    exhibits.paragraphs(window_sentences(results, brief=False))
    if (table := _table(results)).empty:
        exhibits.paragraphs(["There is no optimum to put a window about."] * (not _notes(results)))
        return
    for _, own in table.groupby("run", sort=False):
        exhibits.add("window", **_for_the_panel(results, own), chance=results.study.window.chance)
    headings = HEADINGS | {
        "design": "Chosen setting",
        "low": "From",
        "high": "To",
        "low_set_by": "Low end set by",
        "high_set_by": "High end set by",
        "alone_low": "Alone, from",
        "alone_high": "Alone, to",
    }
    caption = (
        "The operating window. All inputs may lie anywhere in their ranges at once. An input that moves "
        "alone may go farther, while the others stay at the chosen setting or at the nearest end of "
        "their ranges."
    )
    caption += run_legend(results, table["run"]) * (table["run"].nunique() > 1)
    exhibits.table("window", table, caption, headings, for_readers=_for_readers(results, table))
    if results.study.window_runs and len(runs := results.runs("window_runs.csv")):
        caption = "The runs that checked the operating window, where a limit was likeliest to break."
        headings = (
            {"run": "Run"}
            | results.titles(results.wanted.expressions)
            | {"window_of": "Window of", "meets_limits": "Meets the limits"}
        )
        runs = results.data.written(runs)
        exhibits.table(
            "window_runs",
            runs if runs["window_of"].nunique() > 1 else runs.drop(columns="window_of"),
            caption,
            headings,
        )
