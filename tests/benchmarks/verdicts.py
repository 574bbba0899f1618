"""A measured figure and its target."""

import math
from typing import NamedTuple


class Figure(NamedTuple):
    name: str
    value: float
    least: float = -math.inf
    most: float = math.inf
    detail: str = ""

    @property
    def met(self):
        return self.least <= self.value <= self.most

    def __str__(self):
        limits = [
            f"{sign} {limit:g}"
            for sign, limit in ((">=", self.least), ("<=", self.most))
            if math.isfinite(limit)
        ]
        verdict = ("met" if self.met else "MISSED") + ": " + ", ".join(limits) if limits else ""
        return f"{self.name:<58}{self.value:>9.3g}  {verdict:<26} {self.detail}".rstrip()
