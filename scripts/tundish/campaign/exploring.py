"""The runs that teach most, where there is no objective or no gain in sight."""

from collections.abc import Sequence

import numpy as np

from tundish.campaign.pool import Spacing
from tundish.campaign.scope import Scope
from tundish.campaign.worlds import Worlds
from tundish.common import costs, tuned
from tundish.fitting.latent import Member, prior_member
from tundish.optimise.doubt import Doubt

SAFE = 0.9  # of the best chance of not failing, that a run must have if it is made only to learn


def _success(worlds: Worlds | None, x: np.ndarray) -> np.ndarray:
    """The chance that a setting is not among those that fail."""
    if not worlds or not worlds.failure:
        return np.ones(len(x))
    return np.asarray((worlds.failure(x) < 0.5).mean(axis=1) + 1e-3)


def _doubt(member: Member, candidates: np.ndarray, references: np.ndarray, worth: np.ndarray) -> Doubt:
    """`worth` is that of knowing each reference."""
    mean, variance = member.at(references)
    weights = member.output(mean) ** (2 * member.output.log)  # an error in a logarithm grows with the value
    between = member.covariance(np.vstack([candidates, references]), candidates)
    return Doubt(between, variance, worth * weights, member.sizes.noise**2)


class _Gaps:
    """As a `Doubt`, but of how far the region's points lie from their nearest run."""

    def __init__(self, scope: Scope, x: np.ndarray, references: np.ndarray) -> None:
        self.squares = np.array([scope.distances(references, setting) for setting in x]) ** 2
        self.nearest = self.squares.max(axis=0)

    def gains(self) -> np.ndarray:
        return np.asarray((self.nearest - self.squares).clip(0).sum(axis=1))

    def learn(self, row: int) -> None:
        self.nearest = np.minimum(self.nearest, self.squares[row])


def most_telling(
    worlds: Worlds | None,
    whole: Scope,
    spacing: Spacing,
    count: int,
    shared: Sequence[int],
    random: np.random.Generator,
) -> np.ndarray:
    """Each as if those before it had been run. The first sets the `shared` inputs for the others.

    Without `worlds`, as where all results are alike, the runs fill the widest gaps.
    """
    taken = np.vstack([spacing.made[: 0 if worlds else None], spacing.under_way])[-costs.TELLING_POINTS :]
    x = spacing.scope.sample(2 * costs.TELLING_POINTS, random)
    x = x[spacing.is_new(x)][: costs.TELLING_POINTS]
    if count <= 0 or not len(x):
        return x[:0]
    every, references = np.vstack([x, taken]), whole.even(random)
    doubts: Sequence[Doubt | _Gaps]
    if worlds:
        members = [possible.members[0] for possible in worlds.responses.values()]
        members = members or [prior_member(whole.encodings(taken)[0])]
        worth = _success(worlds, references)
        doubts = [_doubt(member, every, references, worth) for member in members]
    else:
        doubts = [_Gaps(whole, every, references)]
    for doubt in doubts:
        for row in range(len(taken)):
            doubt.learn(len(x) + row)
    success, room, rows = _success(worlds, x), spacing.room(x), list[int]()
    while len(rows) < (1 if shared else count) and room.max() > 0:
        is_open = success >= SAFE * success[room > 0].max()
        is_open &= room >= min(tuned.APART, room[is_open].max())
        gains = sum(doubt.gains()[: len(x)] for doubt in doubts)
        rows.append(row := int(np.where(is_open, gains, -1).argmax()))
        room = np.minimum(room, spacing.scope.distances(x, x[row]))
        for doubt in doubts:
            doubt.learn(row)
    if not shared:
        return x[rows]
    held = Spacing(spacing.scope.holding(shared, x[rows[0]]), spacing.made, spacing.after(x[rows]).under_way)
    return np.vstack([x[rows], most_telling(worlds, whole, held, count - 1, (), random)])
