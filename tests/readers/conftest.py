import pytest

from tundish.config.keys.solver import Response
from tundish.runs.solver.responses import read_file


@pytest.fixture
def read(tmp_path):
    def read(name, content, quantity, **rest):
        path = tmp_path / name.rpartition("/")[2]
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        response = Response(file=path.name, quantity=quantity, **rest)
        return read_file(path, {"y": response})["y"]

    return read
