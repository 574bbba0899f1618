"""Which runs lie past a jump in a response, such as a snap-through or a change of mode."""

from collections.abc import Iterable

import numpy as np

from tundish.fitting.gaussian_process import Covariance

GENTLE = 0.5  # the rate of a process too stiff to follow a jump
WORTH_A_FIT = 0.5  # the share of that process's misfit that a jump must explain
MOST_MOVES = 8


def _splits(columns: np.ndarray) -> np.ndarray:
    """Split by run: each way to part the runs at a value of one column."""
    return np.vstack([column > np.unique(column)[:-1, None] for column in columns.T])


def _explained(sides: np.ndarray, precision: np.ndarray, y: np.ndarray) -> np.ndarray:
    """By split, the share of the misfit that goes if one side may shift by a constant."""
    pulls = sides @ precision
    return (pulls @ y) ** 2 / (pulls * sides).sum(axis=1).clip(1e-12) / max(y @ precision @ y, 1e-300)


def _best_split(features: np.ndarray, y: np.ndarray) -> tuple[float, np.ndarray]:
    """A jump that is askew to the inputs is reached by moving one run at a time."""
    count = features.shape[1]
    stiff = Covariance(False, np.full(count, GENTLE / np.sqrt(count)), 1.0, 1e-4)
    precision, y = np.linalg.inv(stiff.of_observed(features)), y - y.mean()
    misses = y - features @ np.linalg.lstsq(features - features.mean(axis=0), y)[0]
    sides = _splits(np.column_stack([features, y, misses]))
    for _ in range(MOST_MOVES):
        best = sides[(shares := _explained(sides, precision, y)).argmax()]
        sides = np.vstack([best, best ^ np.eye(len(y), dtype=bool)])
    return float(shares.max()), best


def likeliest_jump(forms: Iterable[tuple[np.ndarray, np.ndarray]]) -> np.ndarray | None:
    """By run, its side. `forms` are the features and the response, under each transform of them."""
    share, sides = max((_best_split(*form) for form in forms), key=lambda found: found[0])
    return sides if share > WORTH_A_FIT and sides.any() and not sides.all() else None
