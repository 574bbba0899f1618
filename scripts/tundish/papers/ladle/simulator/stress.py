"""Plane-stress equilibrium, d(r σr)/dr = σθ, of rings whose joints close. Tension is positive.

With u the radial displacement, ΔT the rise above the stress-free temperature and g the joint's gap
strain, the elastic strains are er = du/dr - αΔT and eθ = u/r + g - αΔT, and

    closed (eθ + ν er < 0, or no joint):   σr = E (er + ν eθ) / (1 - ν²),   σθ = E (eθ + ν er) / (1 - ν²)
    open:                                  σr = E er,                       σθ = 0
"""

import numpy as np

from tundish.errors import TundishError
from tundish.papers.ladle.simulator.mesh import WallMesh
from tundish.papers.ladle.simulator.tridiagonal import assemble, solve

# A joint this near to touching keeps its state, so that rounding cannot flip it for ever.
TOUCHING_STRAIN = 1e-12


class Elasticity:
    """The mechanical equations of a mesh, integrated at the centre of each element."""

    def __init__(self, mesh: WallMesh, brick_width: float) -> None:
        self.mesh = mesh
        self._size, self._centre = mesh.size, mesh.centre
        self.unbroken = np.isnan(mesh.joint)
        # Bricks widen with the radius, so g = joint / local width = slack / r: the joint is used up by
        # the same inward movement at every radius.
        self._slack = np.where(self.unbroken, 0.0, mesh.joint) * mesh.radius[:, :1] / brick_width
        self._gap = self._slack / self._centre
        self._closed_modulus = mesh.modulus / (1 - mesh.poisson * mesh.poisson)

    def equilibrium(self, rise: np.ndarray, closed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Nodal displacements and the closed elements, by an active set that starts from `closed`."""
        thermal = self.mesh.expansion * rise
        # Each pass moves the edge of a closed zone; a few passes suffice, and this many means a cycle.
        for _ in range(2 * closed.shape[1] + 2):
            u = self._displacement(thermal, closed)
            radial = np.diff(u) / self._size - thermal
            hoop = (u[:, :-1] + u[:, 1:]) / (2 * self._centre) + self._gap - thermal
            opening = hoop + self.mesh.poisson * radial
            wrong = np.where(closed, opening, -opening) > TOUCHING_STRAIN
            wrong &= ~self.unbroken
            if not wrong.any():
                return u, closed
            closed = closed ^ wrong
        raise TundishError("ladle: the joints do not settle. Check the factors' units: m, W/mK and GPa.")

    def surface_stress(self, face: int, u: np.ndarray, rise: np.ndarray) -> np.ndarray:
        """Hoop stress in Pa on the hot (0) or cold (-1) face, given that face's temperature rise.

        A free face has σr = 0, so σθ = E eθ there: no extrapolation from the elements is needed.
        """
        mesh = self.mesh
        hoop = (u[:, face] + self._slack[:, face]) / mesh.radius[:, face] - mesh.expansion[:, face] * rise
        stress = mesh.modulus[:, face] * hoop
        return np.where(self.unbroken[:, face], stress, np.minimum(stress, 0.0))

    def _displacement(self, thermal: np.ndarray, closed: np.ndarray) -> np.ndarray:
        """Solve ∫ (σr dv/dr + σθ v/r) r dr = 0 for all v, with the joints' states given."""
        size, centre = self._size, self._centre
        d_rr = np.where(closed, self._closed_modulus, self.mesh.modulus)
        d_tt = self._closed_modulus * closed
        d_rt = d_tt * self.mesh.poisson

        radial, hoop = d_rr * centre / size, d_tt * size / (4 * centre)
        diagonal = assemble(radial + hoop - d_rt, radial + hoop + d_rt)

        free_hoop = thermal - self._gap
        radial_load = (d_rr * thermal + d_rt * free_hoop) * centre
        hoop_load = (d_rt * thermal + d_tt * free_hoop) * size / 2
        return solve(diagonal, hoop - radial, assemble(hoop_load - radial_load, hoop_load + radial_load))
