"""The CSV text that `tundish predict` prints: the user's cells, and the predictions beside them."""

import re
import sys
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from itertools import count

import numpy as np
import orjson

from tundish.common.files import as_spreadsheet_text
from tundish.errors import TundishError
from tundish.readers.table_columns import Table, is_plain
from tundish.readers.table_header import split_unit

_NEEDS_QUOTES = re.compile(r'[",\r\n]')
_MAY_NEED_CARE = re.compile(r"""[",\r\n]|\0['=+@\t-]""")  # in cells that are joined by NUL
_SIGNED_WORD = re.compile(r"\0[+-](?![0-9]*\.?[0-9]+(?:[eE][+-]?[0-9]+)?\0)")


def _written(values: np.ndarray) -> list[str]:
    """Each row's numbers in their shortest exact form. That is most of the work, if left to `repr`."""
    text = orjson.dumps(np.ascontiguousarray(values), option=orjson.OPT_SERIALIZE_NUMPY).decode()
    return text[2:-2].split("],[")


def _as_text(cells: list[str]) -> list[str]:
    if not _MAY_NEED_CARE.search("\0" + "\0".join(cells)):
        return cells
    texts = map(as_spreadsheet_text, cells)
    return ['"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text for text in texts]


def _echoed(table: Table, name: str, is_input: bool) -> list[str]:
    """The cells as they are, except numbers that a plain CSV would spell another way."""
    cells, commas = table.cells(name), table.has_decimal_comma(name)
    if is_plain(cells) and not commas:
        joined = "\0".join(["", *cells, ""])
        return cells if is_input or not _SIGNED_WORD.search(joined) else _as_text(cells)
    if is_input or table.kind(name) == "numeric":
        with suppress(TundishError):  # only in a column that the model does not read
            cells = [
                cell if number == "null" or (not commas and is_plain([cell])) else number.removesuffix(".0")
                for cell, number in zip(cells, _written(table.numbers(name, gaps=True)[:, None]), strict=True)
            ]
    return _as_text(cells)


def _header(table: Table, position: int) -> str:
    """As it was written, and with the unit if that stood in a row of its own."""
    header, unit = table.header[position], table.units.get(table.names[position])
    return f"{header} [{unit}]" if unit and not split_unit(header)[1] else header


def _free_names(added: list[str], taken: Collection[str]) -> list[str]:
    """All get the same ending, so that a prediction and its interval are never of two different models."""
    folded = {name.casefold() for name in taken}
    endings = (f"_{number}" if number > 1 else "" for number in count(1))
    ending = next(e for e in endings if not any(f"{name}{e}".casefold() in folded for name in added))
    if ending:
        note = f"the table already has columns of these names, so the new ones end in {ending}."
        print(f"tundish: {note}", file=sys.stderr)
    return [name + ending for name in added]


def header_line(table: Table, added: Iterable[str]) -> str:
    headers = [_header(table, position) for position in range(len(table.names))]
    return ",".join(_as_text([*headers, *_free_names(list(added), [*headers, *table.names])])) + "\n"


def row_lines(table: Table, numeric_inputs: Collection[str], added: Mapping[str, np.ndarray]) -> str:
    *numbers, flags = added.values()
    columns = [_echoed(table, name, name in numeric_inputs) for name in table.names]
    columns += [_written(np.column_stack(numbers))] if numbers else []
    columns.append(["True\n" if flag else "False\n" for flag in flags.tolist()])
    return "".join(map(",".join, zip(*columns, strict=True)))
