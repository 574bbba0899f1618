"""An archive holds what the study used, and nothing else."""

import shutil
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
import yaml

from tundish.cli.main import main
from tundish.config.studies import load_config
from tundish.data.ingest.build import build_dataset
from tundish.errors import TundishError
from tundish.model.storage import load
from tundish.runs.functions.finding import load_model
from tundish.workflow.archive.inputs import Inputs
from tundish.workflow.archive.opening import unpack
from workflows import ROOT, run_tundish, write_config

RELEASED = ROOT / "tests/released"
QUICK = {"validation": {"leave_one_out_up_to": 0, "folds": 2}}
MODEL = '''"""The factor comes from supplier_quotes.csv."""
def f(x, z, kfile, p=0):
    return {"y": float(open(kfile).read()) * x + z * z + p * x * z}  # the licence is in site_settings.json
'''


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    (tmp_path / "secret place").mkdir()
    monkeypatch.chdir(tmp_path / "secret place")


def workbook(path, sheet, table):
    book = openpyxl.Workbook()
    book.active.title = sheet
    for row in [list(table), *table.itertuples(index=False)]:
        book.active.append(list(row))
    hidden = book.create_sheet("prices")
    hidden.append(["confidential"])
    hidden.sheet_state = "hidden"
    book.save(path)


def unpacked_inputs(given):
    """The study, and the one that its archive's config describes. The folder is then the archive's."""
    config = load_config({"studies": {"s": given}})
    inputs = Inputs(given, [config.studies["s"], *config.derived.values()])
    for place, entry in inputs.entries.items():
        Path(place).parent.mkdir(parents=True, exist_ok=True)
        Path(place).write_bytes(entry.content)
    return config, load_config({"studies": {"s": inputs.settings}}), inputs


def assert_same_dataset(study, copy):
    ours, theirs = build_dataset(study), build_dataset(copy)
    assert ours.frame().equals(theirs.frame()) and (ours.inputs, ours.responses) == (
        theirs.inputs,
        theirs.responses,
    )
    for first, second in zip(ours.curves, theirs.curves, strict=True):
        assert (first.variable, first.along) == (second.variable, second.along)
        assert all(map(np.array_equal, first.traces, second.traces))


def test_a_table_goes_in_as_its_used_columns_and_gives_the_same_dataset():
    random = np.random.default_rng(0)
    table = pd.DataFrame(
        {"speed [m/min]": random.uniform(1, 2, 14), "customer": "confidential", "grade": ["+a", "b"] * 7}
    )
    table = table.assign(y=table["speed [m/min]"] ** 2 + random.normal(0, 0.1, 14)).astype(object)
    table.loc[3, ["speed [m/min]", "grade", "y"]] = None
    workbook("runs.xlsx", "Runs", table)
    given = {
        "table": str(Path("runs.xlsx").resolve()),
        "sheet": "Runs",
        "inputs": ["speed", "grade"],
        "responses": ["y"],
    }
    config, copy, inputs = unpacked_inputs(given | {"missing": "drop"})
    assert list(inputs.entries) == ["inputs/runs.csv"]
    assert Path("inputs/runs.csv").read_text().startswith("run,speed [m/min],grade,y\n")
    assert_same_dataset(config.studies["s"], copy.studies["s"])


@pytest.mark.parametrize("falling", [False, True])
def test_a_family_of_curves_goes_in_as_one_long_table(falling):
    for k in range(5):
        time = np.linspace(0, 10, 8 + k)[:: -1 if falling else 1]
        rows = pd.DataFrame(
            {"k": k + 1, "time [s]": time, "T": 20 + (k + 1) * time, "operator": "confidential"}
        )
        rows.assign(q=np.where(np.arange(len(time)) % 2, np.nan, time**2 + k)).to_csv(
            f"c{k}.csv", index=False
        )
    given = {"table": "c*.csv", "inputs": ["k"], "responses": ["T", "q"], "along": "time"}
    config, copy, inputs = unpacked_inputs(given)
    assert [b"confidential" in entry.content for entry in inputs.entries.values()] == [False]
    assert_same_dataset(config.studies["s"], copy.studies["s"])


def test_an_open_choice_of_another_sheet_or_more_columns_gets_its_own_copy():
    x = np.random.default_rng(0).uniform(1, 2, (12, 3))
    with pd.ExcelWriter("runs.xlsx") as book:
        for sheet, shift in (("raw", 0), ("corrected", 1)):
            table = pd.DataFrame(x, columns=["a", "b", "c"]).assign(y=np.sin(3 * x).sum(axis=1) + shift)
            table.to_excel(book, sheet_name=sheet, index=False)
    choices = {"Data": {"corrected": {"sheet": "corrected"}, "with b": {"inputs": ["a", "b"]}}}
    given = {
        "table": "runs.xlsx",
        "sheet": "raw",
        "inputs": ["a"],
        "responses": ["y"],
        "open_choices": {"choices": choices},
    }
    config, copy, inputs = unpacked_inputs(given)
    assert len(inputs.entries) == 3 and len(config.derived) == 2
    for name, study in (config.studies | config.derived).items():
        assert_same_dataset(study, (copy.studies | copy.derived)[name])


def test_a_solvers_files_go_in_without_their_places():
    here = Path.cwd()
    (library := here.parent / "secret library").mkdir()
    files = {
        "job.inp": f"{{{{ a }}}}\n*INCLUDE, INPUT={library}/steel.inp\n",
        "post.py": "import laws  # not quotes.csv\nprint('see prices.csv')",
        "laws.py": "",
        "quotes.csv": "",
        "prices.csv": "",
        library / "steel.inp": "",
        library / "other.inp": "",
    }
    for name, text in files.items():
        Path(name).write_text(text + "\n")
    solver = {
        "template": str(here / "job.inp"),
        "solve": f"/secret/tools/bin/ccx job; python '{here}/post.py' > /dev/null",
        "store": "/secret/scratch/store",
        "responses": {"y": {"file": "out.csv", "quantity": "y"}},
    }
    _, copy, inputs = unpacked_inputs({"factors": {"a": {"range": [1, 2]}}, "solver": solver})
    assert sorted(Path(place).name for place in inputs.entries) == [
        "job.inp",
        "laws.py",
        "post.py",
        "steel.inp",
    ]
    assert copy.studies["s"].solver.solve == "ccx job; python '{project}/inputs/post.py' > /dev/null"
    assert (
        b"secret"
        not in b"".join(e.content for e in inputs.entries.values()) + yaml.safe_dump(inputs.settings).encode()
    )


def test_what_a_function_read_goes_in_without_secrets_and_is_found_there():
    (client := Path.cwd().parent / "clients" / "ACME").joinpath("a").mkdir(parents=True)
    (client / "a" / "k.txt").write_text("3")
    Path(".env").write_text("confidential")
    workbook("laws.xlsx", "used", pd.DataFrame({"c": [2]}))
    Path("model.py").write_text(
        f"import pathlib, openpyxl  # from /home/secret/old.py\nBASE = pathlib.Path('{client}')\n"
        "def f(x):\n    c = openpyxl.load_workbook('laws.xlsx')['used']['A2'].value\n"
        "    pathlib.Path('.env').exists() and open('.env').read()\n"
        "    return {'y': c * x * float((BASE / 'a' / 'k.txt').read_text())}"
    )
    given = {"factors": {"x": {"range": [1, 2]}}, "responses": ["y"], "simulator": {"function": "model.py:f"}}

    def called(config):
        return (
            load_model(config.studies["s"].simulator, ["x"], ["y"], []).simulate({"x": [1]}, {})["y"].item()
        )

    assert called(load_config({"studies": {"s": given}})) == 6
    _, copy, inputs = unpacked_inputs(given)
    shutil.rmtree(client)
    assert called(copy) == 6 and inputs.left_out == [".env"]
    assert openpyxl.load_workbook("inputs/laws.xlsx").sheetnames == ["used"]
    assert not any(word in Path("inputs/model.py").read_text() for word in ("secret", "clients"))


def test_any_damage_to_a_zip_gets_one_line(tmp_path, capsys):
    with (
        zipfile.ZipFile(RELEASED / "open_choices.tundish.zip") as whole,
        zipfile.ZipFile("a.zip", "w", 8) as small,
    ):
        for name in ("config.yaml", "inputs/model.py", "manifest.json"):
            small.writestr(name, whole.read(name))
    good, random, refused = Path("a.zip").read_bytes(), np.random.default_rng(0), 0
    for k, place in enumerate(
        [*range(0, 400, 3), *range(len(good) - 220, len(good)), *random.integers(len(good), size=40)]
    ):
        Path("b.zip").write_bytes(
            good[:place] + (bytes([good[place] ^ 0xFF]) + good[place + 1 :]) * (k % 5 > 0)
        )
        (folder := tmp_path / str(k)).mkdir()
        try:
            unpack(Path("b.zip"), folder)
        except TundishError as error:
            refused += 1
            assert "\n" not in str(error)
    assert refused > 200
    Path("b.zip").write_bytes(good[:60] + bytes(20) + good[80:])
    assert main(["verify", "b.zip"]) == 1 and capsys.readouterr().err.count("\n") == 1


def test_a_model_of_the_last_release_opens():
    runs = pd.read_csv(RELEASED / "searches/called.csv")
    predicted = load(RELEASED / "searches/results/called/model.json").predict(runs[["t", "h"]])
    assert list(predicted["stress_pred"]) == pytest.approx(list(runs["stress"]), rel=1e-6)


@pytest.mark.slow
def test_an_archive_of_the_last_release_is_rebuilt_with_its_open_choices(capsys):
    """Trained numbers depend on the CPU, and the page on the release, so this goes by the data."""
    assert main(["verify", str(RELEASED / "open_choices.tundish.zip"), "--rebuild", "--into", "kept"]) == 1
    assert "a checkout of Tundish 0.2.0.dev0" in capsys.readouterr().out
    for name in ("dataset.csv", "work/choice1/work/design_results.csv"):
        assert Path("kept/results/s", name).read_bytes() == Path("kept/archived/s", name).read_bytes()
    assert Path("kept/results/s/report.html").exists()


def private_words(path):
    with zipfile.ZipFile(path) as archive:
        contents = {name: name.encode() + archive.read(name) for name in archive.namelist()}
    return [
        name for name, content in contents.items() if b"secret" in content or b"confidential" in content
    ], contents


@pytest.mark.slow
def test_a_study_with_a_measurement_and_an_open_choice_leaks_nothing_and_verifies():
    here = Path.cwd()
    Path("data").mkdir()
    files = {"model.py": MODEL, "data/k.txt": "2.5", "supplier_quotes.csv": "", "site_settings.json": ""}
    for name, text in files.items():
        Path(name).write_text(text)
    z = np.array([1.2, 1.5, 1.8])
    workbook("m.xlsx", "data", pd.DataFrame({"z": z, "customer": "confidential", "y": 2.5 * 1.4 + z * z}))
    study = {
        "factors": {"x": {"range": [1, 2]}, "z": {"range": [1, 2]}},
        "design": {"method": "latin_hypercube", "runs": 10},
        "responses": ["y"],
        "simulator": {
            "function": f"{here}/model.py:f",
            "properties": {"kfile": f"{here}/data/k.txt"},
            "store": f"{here}/kept",
        },
        "calibrate": {"measured": f"{here}/m.xlsx", "sheet": "data", "unknowns": ["x"], "noise": {"y": 1}},
        "open_choices": {"choices": {"Coupling": {"strong": {"simulator": {"properties": {"p": 3}}}}}},
    }
    write_config(here, {"pub": study | QUICK})
    run_tundish(here, "run")
    said = run_tundish(here, "archive", "pub").stdout
    leaks, contents = private_words("pub.tundish.zip")
    packed = sorted(name for name in contents if name.startswith("inputs/"))
    assert not leaks and packed == ["inputs/data/k.txt", "inputs/m.csv", "inputs/model.py"]
    assert all(name in said for name in packed) and "inputs/m.csv: the columns z, y" in said
    assert "is verified: identical" in run_tundish(here, "verify", "pub.tundish.zip").stdout


@pytest.mark.exhaustive
def test_physics_finds_its_data_in_the_archive():
    here, x = Path.cwd(), np.linspace(1, 2, 10)
    Path("k.txt").write_text("2.5")
    Path("model.py").write_text("def f(x, c):\n    return {'y': float(open('k.txt').read()) * x**c}")
    rows = [
        f"{a:.2f};{2.5 * a**1.5 + 0.01 * (k % 3):.3f};confidential".replace(".", ",") for k, a in enumerate(x)
    ]
    Path("runs.csv").write_text("\n".join(["Trial of May", "x;y;customer", *rows, "", "Mean;;"]))
    physics = {"function": "model.py:f", "constants": {"c": [0.5, 3]}, "runs": 16}
    write_config(
        here, {"s": {"table": "runs.csv", "inputs": ["x"], "responses": ["y"], "physics": physics} | QUICK}
    )
    run_tundish(here, "run")
    run_tundish(here, "archive", "s", "-o", "../s.zip")
    shutil.rmtree("store"), Path("k.txt").unlink()
    assert not private_words("../s.zip")[0]
    assert "is verified" in run_tundish(here.parent, "verify", "s.zip", "--allow-code").stdout
