"""The IDs that files give to proposals, a search's runs and listed settings, in words."""

from collections.abc import Iterable

from tundish.optimise.aims import case_name
from tundish.report.results import Results


def listed_runs(results: Results) -> list[str]:
    return [f"at{k + 1}" for k in range(len(results.study.scatter_at))]


def _is_searched(results: Results, run: str) -> bool:
    return results.study.searches and str(run) not in results.planned.runs


def setting_name(results: Results, run: str) -> str:
    """Of a row of optimum.csv, or a setting of `scatter_at`."""
    if run in (listed := listed_runs(results)):
        return f"setting {listed.index(run) + 1} of `scatter_at`"
    wanted, optimum = results.wanted, results.optimum
    if wanted.for_each and len(wanted.objectives) == 1:
        case = optimum.loc[optimum["run"].astype(str) == str(run), list(wanted.for_each)].iloc[0]
        return f"the best setting{case_name(wanted, list(case), results.data.inputs)}"
    if len(optimum) == 1:
        return "the best setting"
    if not results.study.searches:
        return f"proposal {run}"
    return f"search run {run}" if _is_searched(results, run) else f"run {run}"


def run_legend(results: Results, runs: Iterable[object]) -> str:
    """For the caption of a table of such settings."""
    names, listed = [*map(str, runs)], listed_runs(results)
    parts = ["at1, at2 and so on are the settings of `scatter_at`"] * any(run in listed for run in names)
    if best := [run for run in names if run not in listed]:
        if len(results.optimum) == 1:
            parts.append(f"{best[0]} is the best setting")
        elif not results.study.searches:
            parts.append("p1, p2 and so on are the proposals in optimum.csv")
        elif any(_is_searched(results, run) for run in best):
            parts.append("s1, s2 and so on are the runs of the search, in the order in which they were made")
    return f" Under Run, {'; '.join(parts)}." * bool(parts)
