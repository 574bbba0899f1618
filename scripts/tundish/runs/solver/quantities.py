"""The quantities that a file offers: its columns, and what follows from their components."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache, partial

import numpy as np

from tundish.errors import TundishError, nearest_hint
from tundish.runs.output.blocks import Block, StepKind

Quantity = Callable[[Block], np.ndarray]
Measure = Callable[[np.ndarray], np.ndarray]  # of a table with a column for each component

# Each takes the principal stresses of all rows, lowest first.
STRESS_MEASURES: dict[str, Measure] = {
    "mises": lambda s: np.sqrt(((s - np.roll(s, 1, axis=1)) ** 2).sum(axis=1) / 2),
    "tresca": lambda s: s[:, 2] - s[:, 0],
    "pressure": lambda s: -s.mean(axis=1),
    "max_principal": lambda s: s[:, 2],
    "mid_principal": lambda s: s[:, 1],
    "min_principal": lambda s: s[:, 0],
}
_SQUARE_IS_QUADRATIC = ("mises", "pressure", "magnitude")
_TENSORS = ("sxx syy szz sxy sxz syz", "sxx syy szz sxy szx syz", "s11 s22 s33 s12 s13 s23")
_DIVIDER = re.compile(r"\.|(?<=[A-Za-z])-(?=[A-Za-z])")  # S.Mises in a report is S-Mises in its CSV form


def unspaced(name: str) -> str:
    """Wrapped headers lose or gain spaces."""
    return _DIVIDER.sub(".", "".join(name.split()))


def folded(name: str) -> str:
    return unspaced(name).casefold()


def _halves(name: str) -> tuple[str, str]:
    """A column's variable and its component. A bare name, as in Abaqus's printed tables, has no variable."""
    *variable, component = _DIVIDER.split(name, maxsplit=1)
    return "".join(variable), component


def _stress(measure: str, table: np.ndarray) -> np.ndarray:
    xx, yy, zz, xy, xz, yz = np.pad(table, [(0, 0), (0, 6 - table.shape[1])]).T
    tensors = np.array([[xx, xy, xz], [xy, yy, yz], [xz, yz, zz]]).transpose(2, 0, 1)
    return STRESS_MEASURES[measure](np.linalg.eigvalsh(tensors))


def _length(table: np.ndarray) -> np.ndarray:
    return np.linalg.norm(table, axis=1)


def _peak(measure: Measure, table: np.ndarray) -> np.ndarray:
    """Over a cycle, where the measure's square is a + b cos 2φ + c sin 2φ. Three phases fix the three."""
    start, eighth, quarter = (measure((table * turn).real) ** 2 for turn in (1, np.sqrt(1j), 1j))
    mean = (start + quarter) / 2
    return np.sqrt(mean + np.hypot(start - mean, eighth - mean))


def _derived(name: str, components: Sequence[str], block: Block) -> np.ndarray:
    if name != "magnitude" and np.any(block.labels.get("beam", False)):
        raise TundishError(
            f"{name} is not known in beams, whose STRESS holds section forces or the section's mean. Take a "
            "component, or write *EL FILE with neither SECTION FORCES nor OUTPUT=2D."
        )
    measure: Measure = _length if name == "magnitude" else partial(_stress, name)
    table = np.column_stack([block.columns[component] for component in components])
    if np.iscomplexobj(table):
        if name not in _SQUARE_IS_QUADRATIC:
            raise TundishError(f"{name} has no amplitude in a harmonic response. Take mises or a component.")
        measure = partial(_peak, measure)
    elif block.kind is StepKind.HARMONIC and table.any():
        raise TundishError(f"{name} needs the phases of its components, and the file has only amplitudes.")
    sound = np.isfinite(table).all(axis=1)
    values = np.where(np.isinf(table).any(axis=1), np.inf, np.nan)
    with np.errstate(over="ignore", invalid="ignore"):
        values[sound] = np.nan_to_num(measure(table[sound]), nan=np.inf, posinf=np.inf, neginf=np.inf)
    return values


def _derivations(variable: str, columns: dict[str, str]) -> Iterator[tuple[str, str, list[str]]]:
    """Variable, measure and columns, given one variable's columns by their component in small letters."""
    for tensor in map(str.split, _TENSORS):
        given = [name for name in tensor if name in columns]
        # All six components, or the four of a plane or axisymmetric model.
        if given == tensor or (given == tensor[:4] and not columns.keys() & {"sxz", "szx"}):
            for measure in STRESS_MEASURES:
                yield variable or "S", measure, [columns[name] for name in given]
    for stem in dict.fromkeys(name[:-1] for name in columns):
        for axes in ("xyz", "123"):
            given = [stem + axis for axis in axes if stem + axis in columns]
            is_plane = not variable and given == [f"{stem}1", f"{stem}2"]  # a printed table of a 2D model
            is_tensor = f"{stem}{axes[0]}{axes[0]}" in columns or stem.endswith(tuple(axes))
            is_series = f"{stem}0" in columns or f"{stem}4" in columns  # such as numbered probes
            if (len(given) == 3 or is_plane) and (variable or stem) and not is_tensor and not is_series:
                yield variable or stem.upper().rstrip("_"), "magnitude", [columns[name] for name in given]


def _column(name: str, block: Block) -> np.ndarray:
    column = block.columns[name]
    return abs(column) if np.iscomplexobj(column) else column


@lru_cache(maxsize=256)
def _offered(names: tuple[str, ...]) -> dict[str, Quantity]:
    found: dict[str, Quantity] = {name: partial(_column, name) for name in names}
    variables: dict[str, dict[str, str]] = {}
    for name in names:
        variable, component = _halves(name)
        variables.setdefault(variable, {})[component.casefold()] = name
    for variable, columns in variables.items():
        for title, measure, components in _derivations(variable, columns):
            if measure not in columns:  # the solver's own value wins
                found.setdefault(f"{title}.{measure}", partial(_derived, measure, components))
    return found


def offered(block: Block) -> dict[str, Quantity]:
    """A harmonic quantity is its amplitude."""
    return _offered(tuple(block.columns))


def find_quantity(quantity: str, blocks: Iterable[Block], where: str) -> list[tuple[Block, str]]:
    """The whole name wins. Failing that, `S11` finds `S.S11`, and `volume` finds `volume.volume`."""
    listed = [(block, name) for block in blocks for name in offered(block)]
    names, wanted = list(dict.fromkeys(name for _, name in listed)), folded(quantity)
    spellings: list[Callable[[str], bool]] = [
        lambda name: unspaced(name) == unspaced(quantity),
        lambda name: folded(name) == wanted,
        lambda name: folded(_halves(name)[1]) == wanted,
        lambda name: folded(_halves(name)[0]) == wanted,
    ]
    for spelling in spellings:
        if matches := list(filter(spelling, names)):
            alike = set(map(folded, matches))
            written = {unspaced(name) for block, name in listed if name in matches and name in block.columns}
            if len(alike) > 1 or len(written) > 1:
                raise TundishError(
                    f"{quantity!r} could be any of: {', '.join(matches)}. Give the whole name."
                )
            # Q and q are two columns. But one part may have S.Mises, and another only the components.
            return [
                (block, name)
                for block, name in listed
                if folded(name) in alike
                and (not written or unspaced(name) in written or name not in block.columns)
            ]
    if (measure := _halves(wanted)[1]) in STRESS_MEASURES:
        raise TundishError(f"{quantity} needs all six stress components{where}, or a plane model's four.")
    if measure == "magnitude":
        raise TundishError(f"{quantity} needs all three components of that vector{where}.")
    raise TundishError(f"it has no quantity {quantity!r}{where}. {nearest_hint(quantity, names)}")
