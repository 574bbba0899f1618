"""Transient conduction, ρc ∂T/∂t = (1/r) ∂/∂r (k r ∂T/∂r), per radian and per metre of height.

Each interface has a node on either side and a film between them, so temperature jumps across it.
"""

from typing import NamedTuple

import numpy as np

from tundish.papers.ladle.simulator.mesh import WallMesh
from tundish.papers.ladle.simulator.tridiagonal import assemble, solve

STEFAN_BOLTZMANN = 5.670374419e-8  # W/m²K⁴
ZERO_CELSIUS = 273.15  # K


class Held(NamedTuple):
    """A hot face whose temperature is prescribed."""

    temperature: float


class Exposed(NamedTuple):
    """A face that exchanges heat with surroundings at `temperature`, by a film and by radiation."""

    temperature: float
    film: float
    emissivity: float = 0.0

    def linearised(self, surface: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(a, b) such that the flux into the wall is a - bT, for T near `surface`."""
        kelvin, far = surface + ZERO_CELSIUS, self.temperature + ZERO_CELSIUS
        cube = kelvin * kelvin * kelvin
        radiation = self.emissivity * STEFAN_BOLTZMANN
        flux = self.film * (self.temperature - surface) + radiation * (far**4 - cube * kelvin)
        slope = self.film + 4 * radiation * cube
        return flux + slope * surface, slope


class Conduction:
    """The thermal equations of a mesh. Temperatures are in °C, a row per wall and a column per node."""

    def __init__(self, mesh: WallMesh, interface_film: float) -> None:
        inner, outer = mesh.radius[:, :-1], mesh.radius[:, 1:]
        interfaces = np.flatnonzero(np.diff(mesh.layer)) + 1

        def with_interfaces(elements: np.ndarray, between: np.ndarray | float) -> np.ndarray:
            return np.insert(elements, interfaces, between, axis=1)

        self.radius = with_interfaces(mesh.radius, mesh.radius[:, interfaces])
        self.inner_node = np.arange(mesh.layer.size) + mesh.layer
        self.conductance = with_interfaces(
            mesh.conductivity * mesh.centre / mesh.size, interface_film * mesh.radius[:, interfaces]
        )
        # Lumped, because a consistent capacity matrix undershoots ahead of the thermal shock.
        sixth = mesh.heat_capacity * mesh.size / 6
        self.capacity = assemble(
            with_interfaces(sixth * (2 * inner + outer), 0.0),
            with_interfaces(sixth * (inner + 2 * outer), 0.0),
        )
        self._diagonal = assemble(self.conductance, self.conductance)

    def step(self, temperature: np.ndarray, seconds: float, hot: Held | Exposed, cold: Exposed) -> np.ndarray:
        """One backward Euler step, with radiation linearised about the step's start."""
        inertia = self.capacity / seconds
        diagonal, coupling, load = self._diagonal + inertia, -self.conductance, inertia * temperature
        for node, face in ((0, hot), (-1, cold)):
            if isinstance(face, Exposed):
                source, slope = face.linearised(temperature[:, node])
                diagonal[:, node] += self.radius[:, node] * slope
                load[:, node] += self.radius[:, node] * source
        if isinstance(hot, Held):
            load[:, 1] += self.conductance[:, 0] * hot.temperature
            diagonal[:, 0], coupling[:, 0], load[:, 0] = 1.0, 0.0, hot.temperature
        return solve(diagonal, coupling, load)

    def at_centres(self, temperature: np.ndarray) -> np.ndarray:
        """The temperature in the middle of each element."""
        return ((temperature[:, :-1] + temperature[:, 1:]) / 2).take(self.inner_node, axis=1)
