"""Time integration by RODAS, Hairer and Wanner's stiffly accurate Rosenbrock method of order 4.

It takes no Newton iterations, so its result is smooth enough in the constants to be differenced. The steps
depend on the error estimate alone; the requested times are read from the method's cubic interpolant.
"""

import math

import numba
import numpy as np

from tundish.kernels.jit import jit

from . import tridiagonal
from .balances import derivative, jacobian
from .parameters import PELLET_TYPE, Pellet
from .species import CO, WIDTH

STAGES = 6
GAMMA = 0.25
# Stage s is evaluated at y + Σ A[s, j]·k[j], and solves (I/γh - J) k[s] = f + Σ C[s, j]·k[j]/h.
A = np.zeros((STAGES, STAGES))
A[1, :1] = 1.544
A[2, :2] = 0.9466785280815826, 0.2557011698983284
A[3, :3] = 3.314825187068521, 2.896124015972201, 0.9986419139977817
A[4:, :4] = 1.221224509226641, 6.019134481288629, 12.53708332932087, -0.6878860361058950
A[5, 4] = 1.0
C = np.zeros((STAGES, STAGES))
C[1, :1] = -5.6688
C[2, :2] = -2.430093356833875, -0.2063599157091915
C[3, :3] = -0.1073529058151375, -9.594562251023355, -20.47028614809616
C[4, :4] = 7.496443313967647, -10.24680431464352, -33.99990352819905, 11.70890893206160
C[5, :5] = 8.083246795921522, -7.981132988064893, -31.52159432874371, 16.31930543123136, -6.058818238834054
DENSE = np.array(
    [
        [10.12623508344586, -7.487995877610167, -34.80091861555747, -7.992771707568823, 1.025137723295662],
        [-0.6762803392801253, 6.087714651680015, 16.43084320892478, 24.76722511418386, -6.594389125716872],
    ]
)

_FIRST_STEP = 1e-2  # s
_SMALLEST_STEP = 1e-12  # s
_MOST_STEPS = 100_000

_VECTOR, _STATE, _STATES = numba.float64[::1], numba.float64[:, ::1], numba.float64[:, :, ::1]


@jit(numba.float64(_STATE, _VECTOR, numba.float64, _VECTOR, PELLET_TYPE, _VECTOR, _STATES))
def integrate(
    state: np.ndarray,
    times: np.ndarray,
    tolerance: float,
    scale: np.ndarray,
    pellet: Pellet,
    faces: np.ndarray,
    out: np.ndarray,
) -> float:
    """Fills `out` with the state at each of the ascending `times`, and overwrites `state`.

    Returns the time reached, which falls short of the last one if the integration failed.
    """
    rows = len(state)
    blocks = np.empty((rows, 3, WIDTH, WIDTH))
    inverses = np.empty((rows, WIDTH, WIDTH))
    k = np.empty((STAGES, rows, WIDTH))
    trial = np.empty((rows, WIDTH))
    slope = np.empty((rows, WIDTH))

    t, h, done, rejected = 0.0, _FIRST_STEP, 0, False
    for _ in range(_MOST_STEPS):
        if done == len(times) or h < _SMALLEST_STEP:
            break
        if not rejected:
            jacobian(state, scale, pellet, faces, blocks)
        tridiagonal.factor(blocks, 1.0 / (GAMMA * h), scale, inverses)
        for s in range(STAGES):
            for i in range(rows):
                for v in range(WIDTH):
                    trial[i, v] = state[i, v]
            for j in range(s):
                for i in range(rows):
                    for v in range(WIDTH):
                        trial[i, v] += A[s, j] * k[j, i, v]
            derivative(trial, pellet, faces, slope)
            for j in range(s):
                weight = C[s, j] / h
                for i in range(rows):
                    for v in range(WIDTH):
                        slope[i, v] += weight * k[j, i, v]
            tridiagonal.solve(blocks, inverses, slope, k[s])

        # The last stage is the difference between the solutions of order 4 and 3.
        squares, deficit = 0.0, 0.0
        for i in range(rows):
            for v in range(WIDTH):
                trial[i, v] += k[-1, i, v]
                squares += (k[-1, i, v] / (scale[v] + abs(state[i, v]))) ** 2
            for v in range(CO):
                deficit = max(deficit, -trial[i, v] / scale[v])
        error = math.sqrt(squares / state.size) / tolerance
        if deficit > tolerance:
            # A solid that is used as fast as gas arrives falls in a straight line, and both solutions
            # follow that line through zero.
            error += 2.0
        growth = min(0.8 / math.sqrt(math.sqrt(error + 1e-12)), 1.0 if rejected else 4.0)

        rejected = not error <= 1.0  # a step that leaves the physical range gives NaN
        if rejected:
            h *= growth if growth > 0.2 and error > 1.0 else 0.2
            continue
        while done < len(times) and times[done] <= t + h:
            x = (times[done] - t) / h
            for i in range(rows):
                for v in range(WIDTH):
                    bend = 0.0
                    for j in range(STAGES - 1):
                        bend += (DENSE[0, j] + x * DENSE[1, j]) * k[j, i, v]
                    out[done, i, v] = state[i, v] + x * (trial[i, v] - state[i, v] + (1.0 - x) * bend)
            done += 1
        state, trial = trial, state
        t += h
        h *= growth
    return t
