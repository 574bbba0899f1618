"""The elements of a CalculiX .frd file."""

from itertools import takewhile

import numpy as np

from tundish.runs.output.lines import Lines

# By the file's type of element: its kind, and where VTK's order of nodes finds each.
_KINDS = {
    1: ("hexahedron", range(8)),
    2: ("wedge", range(6)),
    3: ("tetra", range(4)),
    4: ("hexahedron20", [*range(12), *range(16, 20), *range(12, 16)]),
    5: ("wedge15", [*range(9), *range(12, 15), *range(9, 12)]),
    6: ("tetra10", range(10)),
    7: ("triangle", range(3)),
    8: ("triangle6", range(6)),
    9: ("quad", range(4)),
    10: ("quad8", range(8)),
}


def read_elements(file: Lines) -> dict[str, np.ndarray]:
    """By kind, the labels of each one's nodes. Beams and springs are left out."""
    start = next((k for k, line in enumerate(file.lines) if line.startswith("    3C")), len(file.lines)) + 1
    text = " ".join(takewhile(lambda line: not line.startswith(" -3"), file.lines[start:]))
    try:
        numbers = np.fromstring(text, np.int64, sep=" ")
        heads, is_node = np.flatnonzero(numbers == -1), numbers > 0
        is_node[heads[:, None] + np.arange(5)] = False  # the element's label, type, group and material
        types = numbers[heads + 2]
        of_node, labels = types[(numbers == -1).cumsum()[is_node] - 1], numbers[is_node]
        return {
            kind: labels[of_node == number].reshape(-1, len(order))[:, order]
            for number, (kind, order) in _KINDS.items()
            if number in types
        }
    except (ValueError, IndexError):
        raise file.error(start, "the list of elements is damaged.") from None
