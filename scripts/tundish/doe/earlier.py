"""The design that was there before this call. Snakemake deletes design.csv before it plans another."""

from __future__ import annotations

import shutil
from pathlib import Path
from typing import TYPE_CHECKING

from tundish.config.keys import Study

if TYPE_CHECKING:
    import pandas as pd

SEED = "design seed"  # a column in the records of earlier designs


def earlier_design(study: str) -> Path:
    """It stands in where no record was kept, and whoever has looked at it deletes it."""
    return Path("results", study, "work", "earlier_design.csv")


def keep_earlier_design(study: str) -> None:
    design, copy = Path("results", study, "design.csv"), earlier_design(study)
    if design.is_file() and not copy.exists():
        copy.parent.mkdir(exist_ok=True)
        shutil.copyfile(design, copy)


def seed_advice(study: Study, earlier: pd.DataFrame) -> list[str]:
    if SEED not in earlier:
        return ["If `seed` was changed for the models alone, give the old one as `seed` under `design`."]
    if (seed := int(earlier[SEED].iloc[0])) == study.design.seed:
        return []
    return [
        "To change the seed of the models alone, keep the design with this under `design`:",
        f"  seed: {seed}",
    ]
