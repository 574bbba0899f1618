"""The files of specimens that a table of conditions names."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from tundish.data.ingest.wide_form import station_columns, with_stations_in_header
from tundish.errors import TundishError
from tundish.readers.table import read_table

_MOST_ROWS = 5_000
_ENDINGS = (".csv", ".tsv", ".txt", ".dat", ".xlsx", ".xlsm")  # that a name may leave out


def files_named_in(path: str, responses: Sequence[str], along: str, options: Mapping[str, Any]) -> list[str]:
    """Beside it or one folder down. There are none if it holds the curves itself."""
    try:
        table = read_table(path, optional=[along], max_rows=_MOST_ROWS, **options)
    except TundishError:  # it is no plain table, or too long for one of conditions
        return []
    if along in table or station_columns(with_stations_in_header(table, responses), responses, along, ()):
        return []
    folder, near = Path(path).parent, defaultdict(list)
    for file in (*folder.glob("*.*"), *folder.glob("*/*.*")):
        whole = file.relative_to(folder)
        bare = (file.stem, whole.with_suffix("").as_posix()) if file.suffix.lower() in _ENDINGS else ()
        for name in {file.name, whole.as_posix(), *bare}:
            near[name.casefold()].append(str(file))
    for cells in table.columns:
        names = [cell.replace("\\", "/").casefold() for cell in dict.fromkeys(cells) if cell]
        found = [near.get(name) or near.get(name.rpartition("/")[2], []) for name in names]
        if 2 * sum(len(own) == 1 for own in found) > len(names) > 1:
            return [own[0] for own in found if len(own) == 1]
    return []
