"""Finite element model of a steel ladle's lining over its first process cycle. See docs/reproduction.md."""

from tundish.papers.ladle.simulator.lining import INPUTS, Layer, layers
from tundish.papers.ladle.simulator.responses import ALONG, CURVES, RESPONSES, simulate, simulate_curves

__all__ = ["ALONG", "CURVES", "INPUTS", "RESPONSES", "Layer", "layers", "simulate", "simulate_curves"]
