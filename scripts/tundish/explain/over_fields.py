"""Where in a field each input matters."""

import numpy as np

from tundish.explain.space import Space
from tundish.model.fields import FieldModel

SAMPLES = 512


def effects_by_site(
    field: FieldModel, sites: np.ndarray, space: Space, random: np.random.Generator
) -> np.ndarray:
    """Input by site: the standard deviation that it causes, alone and with others (Jansen, 1999)."""
    first, second = space.sample(SAMPLES, random), random.permutation(space.sample(SAMPLES, random))
    before, shapes, found = field.scores(first), field.values.shapes[:, sites].astype(float), []
    for block in space.blocks:
        changes = field.scores(np.where(np.isin(np.arange(first.shape[1]), block), second, first)) - before
        found.append((changes.T @ changes / (2 * SAMPLES) @ shapes * shapes).sum(axis=0))
    return np.sqrt(np.clip(found, 0, None))[space.block_of]
