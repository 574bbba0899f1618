"""Where the workflow's own files are, in a checkout and in an installed wheel."""

from pathlib import Path

LIBRARY = Path(__file__).resolve().parents[1]
WORKFLOW = LIBRARY / "workflow" if (LIBRARY / "workflow" / "Snakefile").exists() else LIBRARY.parents[1]
PAPERS = LIBRARY / "papers"
STEPS = WORKFLOW / "scripts" / "steps"
BUILT_IN = "builtin:"  # in a config, this starts the name of a file that ships with Tundish
