"""The fits of an inner cross-validation, each made once.

Where units are held out one by one, the outer fold of A tries its candidates without B, and that of B without
A. Those are the same rows. Such a trial follows from its rows alone, so no result depends on what is kept.
"""

import zlib
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import numpy as np

from tundish.common import costs
from tundish.fitting.candidates import Candidate, Training
from tundish.model.terms import Term

Trials = dict[Hashable, dict[Candidate, Term]]  # by their rows
_KEPT: ContextVar[Trials | None] = ContextVar("trials", default=None)


@contextmanager
def keeping_trials(kept: Trials) -> Iterator[None]:
    token = _KEPT.set(kept)
    try:
        yield
    finally:
        _KEPT.reset(token)


def lot_of(x: np.ndarray) -> int:
    """A random number that belongs to these rows. Single precision keeps rounding from changing it."""
    return zlib.crc32(x.astype(np.float32).tobytes())


def lone_trials(training: Training, candidates: list[Candidate]) -> list[Term]:
    """Of a training that starts cold, and lacks one unit."""
    kept, rows = _KEPT.get(), (training.inputs.key, training.y.tobytes())
    terms = kept.pop(rows, {}) if kept else {}
    if kept is not None and not terms and len(kept) < costs.KEPT_TRIALS:
        kept[rows] = terms
    random = np.random.default_rng(lot_of(training.inputs.x))
    start = random.bit_generator.state
    for candidate in candidates:
        if candidate not in terms:
            random.bit_generator.state = start
            terms[candidate] = training.fit(candidate, costs.TRIED_MEMBERS, random)
    return [terms[candidate] for candidate in candidates]
