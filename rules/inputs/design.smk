# The inputs and parameters of the rules in design.smk.

from tundish.common.files import file_digest

DESIGN = (*FACTORS, "extra_runs", "design", "design_limits", "fidelity.runs")


def digests(paths):
    """Checksums of users' files: one that is replaced by an older file has no newer date to show it."""
    return [file_digest(Path(path)) if Path(path).is_file() else None for path in paths]


def declarable(paths):
    """Snakemake takes braces in an input's name for a wildcard. Its digest alone tracks such a file,
    and one that ships with Tundish, whose place and date change with each install.
    """
    return [path for path in paths if "{" not in path and not Path(path).is_relative_to(LIBRARY)]
