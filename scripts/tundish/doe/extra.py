"""Runs that the user appends to a design."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from tundish.doe.factors import Factor
from tundish.readers.table import Table, read_table


def _values(table: Table, factor: Factor) -> list[Any]:
    if factor.categorical:
        return [factor.levels[position] for position in table.positions(factor.name, factor.levels)]
    return table.numbers(factor.name).tolist()


def extra_runs(paths: Sequence[str], factors: Sequence[Factor]) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each row's id and values. The id comes from the values, so no edit hands it to another run."""
    names = [factor.name for factor in factors]
    seen: Counter[str] = Counter()
    for path in paths:
        table = read_table(path, names, keep="complete")
        for row in zip(*(_values(table, factor) for factor in factors), strict=True):
            run = "x" + hashlib.sha256(json.dumps(row).encode()).hexdigest()[:8]
            seen[run] += 1
            yield (run if seen[run] == 1 else f"{run}-{seen[run]}"), dict(zip(names, row, strict=True))
