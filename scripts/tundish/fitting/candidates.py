"""The models among which the recommended one is blended, chosen from the table's size alone."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from tundish.common import costs
from tundish.data.catalogue import Catalogued
from tundish.fitting.gaussian_process import Peak, find_peak, posterior_mean, without_outliers
from tundish.fitting.networks import fit_ensemble
from tundish.kernels.network import weight_count
from tundish.model import polynomials
from tundish.model.scaling import can_log, fit_encoding, fit_output, repeated_levels
from tundish.model.terms import Polynomial, Shape, Term

PROCESSES = {
    "matern": "Matérn 5/2",
    "smooth": "squared exponential",
    "rough": "Matérn 5/2 and a rough part",
    "trimmed": "Matérn 5/2 and a rough part, without outliers",
}


class Transform(NamedTuple):
    log_inputs: bool
    power: float  # of the response: 1, 0.5, or 0 for its logarithm
    by_level: bool = True  # see `fit_encoding`

    @property
    def view(self) -> tuple[bool, bool]:
        """What it does to the inputs."""
        return self.log_inputs, self.by_level


PLAIN = Transform(False, 1.0)


class Candidate(NamedTuple):
    kind: str  # a key of terms.SHAPES
    form: int | str  # a network's nodes, a polynomial's degree, or a key of PROCESSES
    transform: Transform

    @property
    @cache  # noqa: B019, since there are few
    def description(self) -> str:
        name = {
            "network": f"network ensemble, {self.form} nodes",
            "gaussian_process": f"Gaussian process ({PROCESSES.get(str(self.form))})",
            "polynomial": f"polynomial of degree {self.form}" if self.form else "the mean",
        }[self.kind]
        scale = {1: [], 0.5: ["root response"], 0: ["log response"]}[self.transform.power]
        scale += ["properties alone"] * (not self.transform.by_level)
        return ", ".join([name, *["log inputs"] * self.transform.log_inputs, *scale])


Peaks = dict[Candidate, Peak]  # where each Gaussian process's last search ended


def transforms_for(x: np.ndarray, y: np.ndarray, levels: Sequence[int]) -> list[Transform]:
    """The plain one first, and last the one with the most logarithms."""
    inputs = (False, True) if can_log(x, levels).any() else (False,)
    powers = (1.0, 0.5, 0.0)[: 1 + int(y.min() >= 0) + int(y.min() > 0)]
    return [Transform(log_inputs, power) for log_inputs in inputs for power in powers]


def candidates_for(rows: int, levels: Sequence[int], transforms: Sequence[Transform]) -> list[Candidate]:
    """The costlier a kind is, the fewer of the transforms it runs under."""
    features = sum(len(count.table) + 1 if isinstance(count, Catalogued) else count or 1 for count in levels)
    most_weights = min(costs.MOST_WEIGHTS, max(costs.WEIGHTS_PER_ROW * rows, 60))
    rootless = [each for each in transforms if each.power != 0.5] or transforms
    few = list(dict.fromkeys([rootless[0], *rootless[-2:]]))
    forms: list[tuple[str, int | str, Sequence[Transform]]] = []
    if rows <= costs.LARGE:
        unscaled = [each for each in transforms if each.power == 1]
        under = {"rough": transforms, "trimmed": unscaled, "smooth": rootless, "matern": few}
        forms += [("gaussian_process", form, own) for form, own in under.items()]
    forms += [("polynomial", k, transforms) for k in (1, 2, 3) if polynomials.affordable(features, k)]
    for nodes, own in zip(costs.NETWORK_SIZES, (transforms, rootless, few, few), strict=True):
        if nodes == costs.NETWORK_SIZES[0] or weight_count(features, nodes) <= most_weights:
            forms.append(("network", nodes, own))
    mean = Candidate("polynomial", 0, PLAIN)
    return [*(Candidate(kind, form, transform) for kind, form, own in forms for transform in own), mean]


def with_properties_alone(
    candidates: Sequence[Candidate], x: np.ndarray, levels: Sequence[int]
) -> list[Candidate]:
    """Each again, for a catalogue whose properties tell all. One that gives each level an effect of its own
    is kept only where it can afford so many."""
    owned = [len(repeated_levels(x[:, k])) for k, count in enumerate(levels) if isinstance(count, Catalogued)]
    if not any(owned):
        return list(candidates)
    features = len(fit_encoding(x, levels).column)
    alone = [each._replace(transform=each.transform._replace(by_level=False)) for each in candidates[:-1]]
    return [
        *alone,
        *(c for c in candidates if c.kind != "polynomial" or polynomials.affordable(features, int(c.form))),
    ]


class Features:
    """The inputs of some rows, as candidates take them. They serve every response."""

    def __init__(self, x: np.ndarray, levels: Sequence[int]) -> None:
        self.x, self.key = x, (x.tobytes(), *((count, *getattr(count, "table", ())) for count in levels))
        self.encoding = encoding = cache(lambda view: fit_encoding(x, levels, (-1, 1), *view))
        self.features = features = cache(lambda view: np.ascontiguousarray(encoding(view)(x)))
        self.ridge = cache(lambda view, degree: polynomials.Ridge(features(view), degree))

    def __hash__(self) -> int:
        return hash(self.key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Features) and self.key == other.key


@lru_cache(costs.KEPT_INPUTS)
def _recent(inputs: Features) -> Features:
    return inputs


class Training:
    """Rows that candidates are fitted to. What several candidates need is worked out once."""

    def __init__(
        self, x: np.ndarray, y: np.ndarray, levels: Sequence[int], peaks: Peaks | None = None
    ) -> None:
        """Without `peaks`, every search of a likelihood starts cold."""
        self.warm, self.peaks = peaks is not None, {} if peaks is None else peaks
        self.inputs, self.y = Features(x.copy(), levels), y
        if len(x) <= costs.ONE_BY_ONE:
            self.inputs = _recent(self.inputs)
        self.output = output = cache(lambda power: fit_output(y, power=power))
        self.target = cache(lambda power: output(power).scaled(y))

    def _process(self, candidate: Candidate, random: np.random.Generator) -> Shape:
        _, form, transform = candidate
        features, target, peaks = (
            self.inputs.features(transform.view),
            self.target(transform.power),
            self.peaks,
        )
        smooth, rough = form == "smooth", form in ("rough", "trimmed")
        plain = PLAIN._replace(by_level=transform.by_level)
        if form == "trimmed":
            near = peaks.get(candidate._replace(form="rough"))
            features, target, peak = without_outliers(features, target, random, near)
        else:
            near = peaks.get(candidate) or peaks.get(candidate._replace(transform=plain))
            peak = peaks[candidate] = find_peak(
                features, target, smooth, random, near if self.warm else None, rough
            )
        return posterior_mean(features, target, peak.covariance(smooth, rough))

    def fit(self, candidate: Candidate, members: int, random: np.random.Generator) -> Term:
        (kind, form, transform), power = candidate, candidate.transform.power
        target = self.target(power)
        if kind == "gaussian_process":
            shape = self._process(candidate, random)
        elif kind == "network":
            shape = fit_ensemble(self.inputs.features(transform.view), target, int(form), members, random)
        elif form:
            shape = self.inputs.ridge(transform.view, form).fit(target)
        else:
            shape = Polynomial(np.zeros((1, 1), int), np.array([target.mean()]))
        return Term(
            candidate.description, 1.0, self.inputs.encoding(transform.view), shape, self.output(power)
        )
