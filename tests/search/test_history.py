"""A finished run is never dropped by a change of aims; results follow from the user's files."""

import shutil
from pathlib import Path

import pytest

from tundish.common.files import read_csv
from tundish.config.file import read_config
from tundish.config.studies import load_config
from tundish.doe.plan import plan_design
from tundish.errors import TundishError
from tundish.optimise.search.history import History
from tundish.optimise.search.spending import solves_of_dry_run
from workflows import ROOT, run_tundish

STUDIES = pytest.mark.parametrize("name", ["called", "solved"])


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    """Two searches of 8 + 2 runs, as commit 8e2f5aa left them. Change the code to suit these files."""
    monkeypatch.chdir(shutil.copytree(ROOT / "tests/released/searches", tmp_path / "my study"))
    Path("calls.txt").touch()


def edit(file, old, new):
    assert old in Path(file).read_text()
    Path(file).write_text(Path(file).read_text().replace(old, new))


def study(name):
    return load_config(read_config("config.yaml")).studies[name]


def recalled(name, search="now"):
    history = History(study(name))
    history.recall(plan_design(study(name)), search)
    history.save(0)
    return [(row["t"], row["h"]) for row in history.in_use]


def searched(name, *words, **options):
    said = run_tundish(Path(), "run", f"results/{name}/search.csv", *words, **options).stderr
    return read_csv(f"results/{name}/search.csv"), said


def solves():
    return len(Path("calls.txt").read_text())


@STUDIES
def test_runs_stay_in_use_under_other_aims_and_designs_but_not_under_another_model(name):
    assert len(first := recalled(name)) == 2
    edit("config.yaml", "max: 120", "max: 100"), edit("config.yaml", "[30, 80]", "[30, 90]")
    assert recalled(name) == first
    for file in ("model.py", "solve.sh"):
        edit(file, "100", "200")
    assert recalled(name) == []
    for file in ("model.py", "solve.sh"):
        edit(file, "200", "100")
    assert recalled(name) == first
    shutil.rmtree("store")
    assert recalled(name) == first


@STUDIES
def test_a_run_that_the_user_has_copied_to_extra_runs_counts_once(name):
    first = recalled(name)
    Path("more.csv").write_text("t,h\n{!r},{!r}\n".format(*first[0]))
    edit("config.yaml", f"  {name}:\n", f"  {name}:\n    extra_runs: [more.csv]\n")
    assert recalled(name) == first[1:]


@STUDIES
def test_a_run_that_was_chosen_and_never_made_goes_with_its_aims(name):
    first, history = recalled(name), History(study(name))
    history.add([{"t": 5.0, "h": 50.0, "purpose": "improve"}], "then", False)
    history.save()
    assert (recalled(name, "then"), recalled(name, "now")) == ([*first, (5, 50)], first)


def test_another_command_with_a_store_of_its_own_is_another_model():
    assert len(recalled("solved")) == 2
    edit("config.yaml", "solve.sh", "solve.sh --fine\n      store: store-2")
    assert recalled("solved") == []


def test_a_damaged_history_is_named():
    recalled("called")
    edit("searched/called.csv", "in use", "")
    with pytest.raises(TundishError, match="searched/called.csv is damaged"):
        recalled("called")


@STUDIES
def test_a_dry_run_counts_the_whole_budget(name):
    edit("config.yaml", "budget: 10", "budget: 25")
    assert "8 in the store. The search then makes up to 15 runs, beside 2" in solves_of_dry_run(study(name))
    shutil.rmtree("store"), shutil.rmtree("results")
    assert "at most 25 solves in all" in solves_of_dry_run(study(name))


@pytest.mark.slow
@STUDIES
def test_a_search_of_the_last_release_goes_on_under_a_new_limit(name):
    before = read_csv(f"{name}.csv")
    edit("config.yaml", "max: 120", "max: 100")
    after, said = searched(name)
    assert solves() == 0 and "`budget` is spent" in said
    assert after.drop(columns="meets_limits").equals(before.drop(columns="meets_limits"))
    assert list(after["meets_limits"]) == list(after["stress"] <= 100) != list(before["meets_limits"])

    edit("config.yaml", "budget: 10", "budget: 13")
    more, _ = searched(name)
    assert (solves(), list(more["round"][8:])) == (3, [1, 1, 2, 2, 2]) and more[:10].equals(after)
    assert more[more["meets_limits"]]["mass"].min() == pytest.approx(4 * (2e6 / 400) ** 0.5 / 100, rel=0.01)
    assert "up to date" in searched(name)[1]

    # With neither results nor store, the config and the history give the same search.
    shutil.rmtree("results"), shutil.rmtree("store")
    assert searched(name)[0].equals(more) and solves() == 16


@pytest.mark.slow
def test_an_edit_that_the_last_release_missed_shows_in_its_runs_too():
    for name in ("called", "solved"):
        run_tundish(Path(), "run", f"results/{name}/work/design_dataset.csv")
    assert solves() == 0
    Path("data/load.txt").write_text("4e6\n")
    said = run_tundish(Path(), "run", "results/solved/work/design_dataset.csv", succeeds=False).stderr
    assert 'reads: ["data/load.txt"]' in said
    runs, _ = searched("called")
    assert list(runs["stress"]) == pytest.approx(list(4e6 / (runs["t"] * runs["h"] ** 2)))
    assert runs[runs["meets_limits"]]["mass"].min() == pytest.approx(4e6 / (120 * 80) / 100, rel=0.01)
