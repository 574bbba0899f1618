"""Random streams that depend on what is computed, never on when or in which job."""

import hashlib
import json

import numpy as np


def stream(*labels: str | int) -> np.random.Generator:
    """The generator that belongs to these labels, such as (seed, study, response, model, fold, repeat)."""
    digest = hashlib.sha256(json.dumps([str(label) for label in labels]).encode()).digest()
    return np.random.default_rng(int.from_bytes(digest[:16], "little"))
