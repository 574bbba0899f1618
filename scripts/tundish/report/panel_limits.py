"""What the panel needs to judge any setting as the library would."""

from collections.abc import Callable, Collection, Iterator
from typing import Any

import numpy as np
from scipy.special import ndtr, ndtri

from tundish.common.expressions import names_under
from tundish.common.lookups import lookup_in
from tundish.config.keys import Study
from tundish.config.keys.questions import Limit
from tundish.data.dataset import Variable
from tundish.data.features import FAR
from tundish.doe.allowed import limits_of, names_behind
from tundish.model.storage import as_plain
from tundish.model.surrogate import Surrogate
from tundish.optimise.aims import overshoots
from tundish.optimise.crossings import FEW_STATIONS, STATIONS, with_crossings_checked
from tundish.optimise.knowledge import ENOUGH_BROKEN, LEAST_DRAWS, Knowledge
from tundish.optimise.support import allowance
from tundish.report.traced import TracedValues

SCORES = np.linspace(-5, 5, 101)  # standard normal ones, at which each scatter's deviations are tabled


def _crossings(study: Study, model: Surrogate, needed: Collection[str]) -> Iterator[dict[str, Any]]:
    """See optimise/crossings.py."""
    for r, (feature, curve) in getattr(
        with_crossings_checked(model, study.features), "crossings", {}
    ).items():
        if model.response_names[r] in needed:
            by_station = any(part.takes_station(len(model.inputs)) for part in curve.parts)
            yield {
                "response": r,
                "curve": [each.variable for each in model.curves].index(curve.variable),
                "stations": curve.grid(FEW_STATIONS if by_station else STATIONS).tolist(),
                "sign": 1 if feature.kind == ">" else -1,
                "level": feature.number,
                "onward": 1 if model.responses[r].variable.horizon[0] == -FAR else -1,
                "pace": float(np.ptp(curve.ends) / curve.spread),
            }


def _scatter(study: Study, model: Surrogate) -> dict[str, Any]:
    spreads = [
        {
            "input": model.input_names.index(name),
            "relative": spread.relative,
            "deviations": (spread.size * spread.distribution().ppf(ndtr(SCORES)).round(12)).tolist(),
        }
        for name, spread in study.scatter.items()
    ]
    return {
        "spreads": spreads,
        "farthest": SCORES[-1].item(),
        "allowance": allowance(len(model.domain.anchors)),
    }


def _limit(name: str, known: Knowledge, values: TracedValues) -> dict[str, Any]:
    """`sides` are the steps that give each side's overshoot."""
    wanted = known.aims.wanted
    sides = (
        overshoots(values, wanted.model_copy(update={"limits": {name: Limit(**{side: bound})}}))
        for limited, side, bound in limits_of(wanted)
        if limited == name
    )
    found = wanted.limits[name].model_dump() | {"sides": [*map(values.steps.place_of, sides)]}
    if risk := known.aims.risks.get(name):
        draws = max(LEAST_DRAWS, round(ENOUGH_BROKEN / risk))
        found |= {"provable": float(known.provable_risks[name]), "draws": draws, "score": -float(ndtri(risk))}
    return found


def panel_limits(study: Study, known: Knowledge, variable: Callable[[str], Variable]) -> dict[str, Any]:
    """Each quantity that is limited or aimed at, with the steps that work it out."""
    assert known.model
    wanted, model = known.aims.wanted, known.model
    needed, responses = names_behind(wanted), [each.variable for each in model.responses]
    expressions = {name: text for name, text in wanted.expressions.items() if name in needed}
    values, quantities = TracedValues(model.inputs, responses, expressions), []
    for name in dict.fromkeys([*filter(expressions.__contains__, wanted.objectives), *wanted.limits]):
        behind = names_under(expressions, [name])
        quantities.append(
            {
                "variable": as_plain(variable(name)),
                "formula": "" if lookup_in(text := expressions.get(name, "")) else text,
                "value": values.steps.place_of(values[name]),
                "span": [*map(values.steps.place_of, values.span(name))],
                "responses": [r for r, each in enumerate(responses) if each.name in behind],
                "weak": [variable(own).display_name for own in known.unskilled if own in behind],
                "limit": _limit(name, known, values) if name in wanted.limits else None,
            }
        )
    return {
        "steps": list(values.steps.places),
        "quantities": quantities,
        "crossings": list(_crossings(study, model, needed)),
        "scatter": _scatter(study, model) if known.aims.risks else None,
    }
