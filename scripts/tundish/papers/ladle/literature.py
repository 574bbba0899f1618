"""Tables 1 and 6: the rules of thumb and the paper's guideline, applied to the studies that it cites."""

import math
import re

import pandas as pd

from tundish.doe.guideline import FITTED_PF, node_range
from tundish.papers.ladle import IN_PRINT

EQUATIONS = (1, 2, 3, 4, 5, 6)
RANGES = (1, 2)  # the other rules give one number, printed as the whole numbers around it
SAME, ROUNDING, DIFFERENT = "same", "rounding", "differs"


def rules_of_thumb(inputs: int, outputs: int, rows: float) -> dict[int, tuple[float, float]]:
    """Eq. 1-6, unrounded, as (least, most). Eq. 4 and 5 are left out where `rows` is not known."""
    root = math.sqrt(inputs + outputs)
    single = {
        3: math.sqrt(inputs * outputs),
        4: rows / (inputs + 1),
        5: (inputs + outputs) / 2 + math.sqrt(rows),
        6: 2 * inputs / 3 + outputs,
    }
    known = {equation: (value, value) for equation, value in single.items() if not math.isnan(value)}
    return {1: (root + 1, root + 10), 2: (root, root + 10), **known}


def _ends(cell: str) -> tuple[int, int]:
    numbers = re.findall(r"\d+", cell)
    return int(numbers[0]), int(numbers[-1])


def agreement(cell: str, least: float, most: float) -> str:
    """Most cells take the floor and the ceiling. ROUNDING is a cell that takes the nearest instead."""
    if _ends(cell) == (math.floor(least), math.ceil(most)):
        return SAME
    return ROUNDING if _ends(cell) == (round(least), round(most)) else DIFFERENT


def table1_cells() -> pd.DataFrame:
    """A row for each cell that a rule fills. `as_sum` is Eq. 3's agreement with sqrt(Ni + No) instead."""
    cells = []
    for study in IN_PRINT.table(1).to_dict("records"):
        inputs, outputs = study["n_inputs"], study["n_outputs"]
        root = math.sqrt(inputs + outputs)
        for equation, (least, most) in rules_of_thumb(inputs, outputs, study["n_train"]).items():
            low, high, printed = math.floor(least), math.ceil(most), study[f"eq{equation}"]
            single = str(low) if low == high else f"{low}, {high}"
            cells.append(
                {
                    "reference": study["reference"],
                    "equation": equation,
                    "printed": printed,
                    "recomputed": f"[{low}, {high}]" if equation in RANGES else single,
                    "agreement": agreement(printed, least, most),
                    "as_sum": agreement(printed, root, root) if equation == 3 else "",
                    "printed_delta": str(equation) in str(study["rules_matched"]).split(),
                    "covers_optimum": low <= study["optimal"] <= high,
                    "printed_covers_optimum": _ends(printed)[0] <= study["optimal"] <= _ends(printed)[1],
                }
            )
    return pd.DataFrame(cells)


TABLE1_HEADINGS = {
    "study": "Research field",
    "n_train": "Ntrain",
    "n_inputs": "Ni",
    "ratio": "Ntrain / Ni",
    "n_outputs": "No",
    "tried": "Nh tried",
    "trials": "Trials",
    "optimal": "Best Nh",
    **{f"eq{equation}": f"Eq. {equation}" for equation in EQUATIONS},
    "rounding": "Eq. off by rounding",
    "differs": "Eq. that differ",
}


def table1() -> pd.DataFrame:
    cells, rows = table1_cells(), []
    for study in IN_PRINT.table(1).itertuples():
        own = cells[cells["reference"] == study.reference]
        row = {
            "study": f"{study.field} [{study.reference}]",
            "n_train": study.n_train,
            "n_inputs": study.n_inputs,
            "ratio": study.n_train / study.n_inputs,
            "n_outputs": study.n_outputs,
            "tried": f"{study.tried_from} to {study.tried_to}",
            "trials": study.tried_to - study.tried_from + 1,
            "optimal": study.optimal,
        }
        for cell in own.itertuples():
            marks = " *" * (cell.equation == study.rule_used) + " Δ" * cell.covers_optimum
            beside = "" if cell.agreement == SAME else f" ({cell.printed})"
            row[f"eq{cell.equation}"] = cell.recomputed + marks + beside
        for kind in (ROUNDING, DIFFERENT):
            row[kind] = ", ".join(map(str, own.loc[own["agreement"] == kind, "equation"]))
        rows.append(row)
    return pd.DataFrame(rows, columns=list(TABLE1_HEADINGS)).astype({"n_train": "Int64"})


TABLE6_CELLS = ["pf10", "pf70", "overall", "trials"]
TABLE6_HEADINGS = {
    "study": "Research field",
    "optimal": "Best Nh",
    "pf10": "Nh, PF = 10",
    "pf70": "Nh, PF = 70",
    "overall": "Nh, PF = 10 to 70",
    "trials": "Trials",
    "covered": "Best Nh inside",
    "as_printed": "All cells as printed",
}


def table6() -> pd.DataFrame:
    """From Table 1's numbers of inputs and outputs, by Eq. 11-13. The index is the reference."""
    studies = IN_PRINT.table(1).set_index("reference")
    printed = IN_PRINT.table(6).set_index("reference")
    rows = {}
    for study in studies.loc[printed.index].itertuples():
        ranges = [node_range(pf, study.n_inputs, study.n_outputs) for pf in FITTED_PF]
        marked = [f"[{low}, {high}]" + " *" * (low <= study.optimal <= high) for low, high in ranges]
        least, most = ranges[0][0], ranges[1][1]
        cells = dict(zip(TABLE6_CELLS, [*marked, f"[{least}, {most}]", most - least + 1], strict=True))
        rows[study.Index] = {
            "study": f"{study.field} [{study.Index}]",
            "optimal": study.optimal,
            **cells,
            "covered": least <= study.optimal <= most,
            "as_printed": cells == printed.loc[study.Index, TABLE6_CELLS].to_dict(),
        }
    return pd.DataFrame.from_dict(rows, orient="index")
