import shlex
import sys
from pathlib import Path

import pytest

from tundish.config.studies import load_config
from tundish.runs.solver.decks import write_decks
from workflows import write_config

MOCK = shlex.join([sys.executable, "-S", str(Path(__file__).with_name("mock_solver.py"))])


class Project:
    """A user's folder with one study, `demo`, around the mock solver. Its heat is a + b + the mesh."""

    def __init__(self, folder):
        self.folder = folder
        (folder / "deck.inp").write_text("a={{ a }}\nb={{ b }}\n")
        (folder / "mesh.inp").write_text("0\n")
        self.solver = {
            "template": "deck.inp",
            "files": ["mesh.inp"],
            "solve": MOCK + " {deck} {project}",
            "success": [{"file": "job.sta", "contains": "COMPLETED SUCCESSFULLY"}],
            "responses": {"heat": {"file": "out.csv", "quantity": "heat"}},
        }
        self.study = {
            "factors": {"a": {"levels": [1, 2]}, "b": {"levels": [10, 20]}},
            "design": {"array": "full"},
            "solver": self.solver,
        }

    def save(self):
        write_config(self.folder, {"demo": self.study})

    def checked(self):
        return load_config({"studies": {"demo": self.study}}).studies["demo"].solver

    def runs(self, *rows):
        """Decks for these factor values, by default one run of a = 1 and b = 10."""
        home = self.folder / f"decks{len(list(self.folder.glob('decks*')))}"
        rows = [{"run": str(i), **row} for i, row in enumerate(rows or [{"a": 1, "b": 10}], 1)]
        return write_decks(self.checked(), rows, home)

    def calls(self, event=None):
        """What the mock solver noted: the event, `a_b`, its process and its threads."""
        file = self.folder / "calls.txt"
        calls = [line.split() for line in file.read_text().splitlines()] if file.exists() else []
        return [call for call in calls if event in (None, call[0])]


@pytest.fixture
def project(tmp_path, monkeypatch):
    folder = tmp_path / "my study"
    folder.mkdir()
    monkeypatch.chdir(folder)
    return Project(folder)
