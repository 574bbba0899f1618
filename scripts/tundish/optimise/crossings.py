"""A model that asks its own curves whether each crossing happens at all.

A crossing that never came is fitted as a bound, so its model knows that such runs lie past the end. It is
still smooth, and a curve that levels off just short of the level is not: there it may give a time before the
end to a setting that never gets there. An optimiser would seek those out.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from tundish.data.features import FAR, Feature
from tundish.model.curves import CurveModel, Points
from tundish.model.response import Prediction
from tundish.model.surrogate import Surrogate

STATIONS, FEW_STATIONS = 128, 24  # the second for a model that takes the station as an input, which is dearer


@dataclass(frozen=True)
class _Checked(Surrogate):
    crossings: Mapping[int, tuple[Feature, CurveModel]] = field(default_factory=dict)  # by response

    def _shortfalls(self, x: np.ndarray, feature: Feature, curve: CurveModel) -> np.ndarray:
        """How far the curve stays from the level: as predicted, at the least and at the most."""
        by_station = any(part.takes_station(x.shape[1]) for part in curve.parts)
        at, sign = curve.grid(FEW_STATIONS if by_station else STATIONS), 1 if feature.kind == ">" else -1
        closest = at[(sign * curve(x, at)).argmax(axis=1)]
        reached = np.array(curve.evaluate(Points(x, np.arange(len(x)), closest), self.domain)[:3])
        gaps = sign * (feature.number - reached) / curve.spread
        return np.array([gaps[0], gaps.min(axis=0), gaps.max(axis=0)])

    def evaluate(self, x: np.ndarray) -> Prediction:
        value, low, high, extrapolating = super().evaluate(x)
        for k, (feature, curve) in self.crossings.items() if len(x) else ():
            near, far = self.responses[k].variable.horizon
            end, onward = (far, 1) if near == -FAR else (near, -1)
            bands = (value, low, high) if onward > 0 else (value, high, low)
            for band, gap in zip(bands, self._shortfalls(x, feature, curve), strict=True):
                # The wider the gap, the farther past the end, which shows an optimiser the way back.
                past = np.nextafter(end, onward * FAR) + onward * gap * np.ptp(curve.ends)
                band[:, k] = np.where(gap > 0, past, band[:, k].clip(near, far))
        return Prediction(value, low, high, extrapolating)


def with_crossings_checked(model: Surrogate, features: Mapping[str, Feature]) -> Surrogate:
    """Runs in both directions have two ends, and the model cannot say which one a setting has."""
    curves = {curve.variable.name: curve for curve in model.curves}
    crossings = {
        model.response_names.index(name): (features[name], curves[features[name].curve])
        for name, horizon in model.horizons.items()
        if FAR in np.abs(horizon)
    }
    parts = model.study, model.inputs, model.outputs, model.domain
    return _Checked(*parts, crossings=crossings) if crossings else model
