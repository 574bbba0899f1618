"""Makes the manual's pictures from its own examples: `uv run --all-groups python tests/docs/pictures.py`.

The pellet's comes from a finished default run, in results/ or in the folder that is given.
"""

import io
import shutil
import subprocess
import sys
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from manual import DOCS, ROOT, follow
from PIL import Image
from playwright.sync_api import sync_playwright

WIDEST, COLOURS = 1000, 128
# By picture: the page whose study it shows, and the figure in that study's results.
FIGURES = {
    "parity": ("tutorial-table", "runs/figures/parity.png"),
    "surface": ("tutorial-paper", "leach/figures/surface_1_recovery.png"),
    "main-effects": ("analysis", "weld/figures/main_effects_1_depth.png"),
    "curves": ("curves", "wall/figures/held_out_2_t.png"),
    "field": ("fields", "plate/figures/held_out_3_s.png"),
}
# The same, with the report's element that is shown.
SCREENS = {
    "report": ("tutorial-table", "runs/report.html", None),
    "panel": ("tutorial-solver", "beam/report.html", "#panel"),
}


def save(source, name):
    picture = Image.open(source).convert("RGB")
    picture.thumbnail((WIDEST, 800), Image.Resampling.LANCZOS)
    picture.quantize(COLOURS, Image.Quantize.FASTOCTREE).save(DOCS / f"{name}.png", optimize=True)


def results_of(page, scratch):
    folder = scratch / page
    if not folder.exists():
        folder.mkdir()
        with chdir(folder):
            follow(DOCS / f"{page}.md")
            subprocess.run([sys.executable, "-m", "tundish", "run"], check=True)
    return folder / "results"


def make_pictures(scratch, default_run):
    for name, (page, figure) in FIGURES.items():
        save(results_of(page, scratch) / figure, name)
    reports = {name: results_of(page, scratch) / report for name, (page, report, _) in SCREENS.items()}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for name, (*_, element) in SCREENS.items():
            # An element must fit without scrolling, or the panel's readings would cover part of it.
            tab = browser.new_page(viewport={"width": 1280, "height": 3000 if element else 620})
            tab.goto(reports[name].as_uri())
            tab.wait_for_timeout(2000)  # the map is first drawn coarsely
            save(io.BytesIO((tab.locator(element) if element else tab).screenshot()), name)
    save(default_run / "pellet/paper/figure_schemes.png", "pellet-schemes")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        make_pictures(Path(folder), Path(sys.argv[1]) if sys.argv[1:] else ROOT / "results")
