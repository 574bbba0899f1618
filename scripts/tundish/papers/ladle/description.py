"""What needs no results: Tables 1, 2 and 6, and the schematics of Figures 1 and 2."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from tundish.config.keys import Study
from tundish.config.keys.training import listed_sizes
from tundish.data.dataset import Variable
from tundish.doe.factors import factors_of
from tundish.papers.ladle import IN_PRINT, literature
from tundish.papers.ladle.simulator import Layer, layers
from tundish.plots.style import BLUE, GREEN, GREY, ORANGE, SKY, VERMILION, panels
from tundish.reproduction.drawing import network
from tundish.reproduction.folder import PaperFolder
from tundish.runs.functions.finding import checked_properties

LAYER_STYLES = {
    "working": ("Working lining (A, D, G)", ORANGE),
    "permanent": ("Permanent lining (B, E, H)", SKY),
    "insulation": ("Insulation (C, F, I)", GREEN),
    "fibreboard": ("Fibreboard", VERMILION),
    "shell": ("Steel shell (J)", BLUE),
}
TABLE2_HEADINGS = {
    "factor": "Label",
    "variable": "Variable",
    "unit": "Unit",
    "low": "From",
    "high": "To",
    "printed_low": "From, printed",
    "printed_high": "To, printed",
}


def table2(study: Study, variables: Mapping[str, Variable]) -> pd.DataFrame:
    rows = []
    for factor in factors_of(study):
        values, variable = factor.range or factor.levels, variables[factor.name]
        rows.append((factor.name, variable.label, variable.unit, float(min(values)), float(max(values))))
    ours = pd.DataFrame(rows, columns=list(TABLE2_HEADINGS)[:5])
    return ours.merge(IN_PRINT.table(2).set_index("factor").add_prefix("printed_"), on="factor")


def figure1(wall: Sequence[Layer], properties: Mapping[str, Any]) -> Figure:
    """The wedge between the middles of two neighbouring bricks, to scale."""
    figure, (ax,) = panels(1, size=(7.2, 3.4))
    half_angle = properties["brick_width"] / wall[0].inner / 2
    arc = np.linspace(-half_angle, half_angle, 30)
    for layer in wall:
        label, colour = LAYER_STYLES[layer.name]
        radii, angles = np.repeat([layer.inner, layer.outer], len(arc)), np.concatenate([arc, arc[::-1]])
        label = f"{label}: {1000 * (layer.outer - layer.inner):.4g} mm"
        ax.fill(radii * np.cos(angles), radii * np.sin(angles), color=colour, linewidth=0, label=label)
        if layer.joint:
            label = f"Joint between half bricks: {1000 * layer.joint:g} mm"
            ax.plot([layer.inner, layer.outer], [0, 0], color="black", linewidth=1.2, label=label)
    ends = np.array([wall[0].inner, wall[-1].outer])
    for angle in (-half_angle, half_angle):
        ax.plot(ends * np.cos(angle), ends * np.sin(angle), "-.", color=GREY, label="Symmetry plane")
    preheat, melt, idle = (properties["cycle"][phase] for phase in ("preheat", "melt", "idle"))
    cycle = (
        f"Hot face\n\nPreheat to {preheat['temperature']:g} °C\nin {preheat['duration'] / 3600:.3g} h\n\n"
        f"Melt at {melt['temperature']:g} °C\nfor {melt['duration'] / 60:.3g} min\n\n"
        f"Idle for {idle['duration'] / 60:.3g} min"
    )
    gap = np.ptp(ends)
    ax.text(ends[0] - 0.04 * gap, 0, cycle, ha="right", va="center")
    ax.text(ends[1] + 0.04 * gap, 0, f"Cold end\n\nAir at {properties['ambient']:g} °C", va="center")
    ax.set(xlim=(ends[0] - 0.5 * gap, ends[1] + 0.32 * gap), aspect="equal")
    ax.set(xlabel="Distance from the ladle's axis (m)", ylabel="Distance from the joint (m)")
    ax.grid(False)
    entries = dict(zip(*ax.get_legend_handles_labels()[::-1], strict=True))
    order = sorted(entries, key=lambda label: label.startswith(("Joint", "Symmetry")))
    figure.legend([entries[label] for label in order], order, loc="outside lower center", ncols=3)
    return figure


def figure2(study: Study, variables: Mapping[str, Variable]) -> Figure:
    assert study.sweep
    sizes = listed_sizes(study.sweep.hidden)
    drawn = sizes[(len(sizes) - 1) // 2]
    return network(
        [f"{variables[name].label}, {name}" for name in study.inputs],
        drawn,
        "One of:\n" + "\n".join(variables[name].label for name in study.responses),
        ("Input layer\nX", f"Hidden layer, tanh\n{min(sizes)} to {max(sizes)} nodes", "Output layer\nlinear"),
        ("weights W, biases b", "weights W, bias b"),
    )


def publish(folder: PaperFolder) -> None:
    study = folder.study
    factors = table2(study, folder.variables)
    folder.table("table1", literature.table1(), headings=literature.TABLE1_HEADINGS, digits={"ratio": 3})
    folder.table("table2", factors, headings=TABLE2_HEADINGS)
    folder.table("table6", literature.table6(), headings=literature.TABLE6_HEADINGS)
    properties = checked_properties(
        "ladle", study.simulator.properties if study.simulator and study.simulator.name else {}
    )
    middle = dict(zip(factors["factor"], (factors["low"] + factors["high"]) / 2, strict=True))
    folder.figure("figure1", figure1(layers(middle, properties), properties))
    folder.figure("figure2", figure2(study, folder.variables))
