"""A function's stored runs stand for just as long as what it read is unchanged."""

import importlib.util
import os
import py_compile
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from tundish.common.files import read_csv
from tundish.config.studies import load_config
from tundish.errors import TundishError
from tundish.runs.functions.batch import simulate_batch
from tundish.runs.functions.finding import load_model
from tundish.runs.functions.function_runs import FunctionRuns
from workflows import run_tundish, write_config

MODEL = '''"""The factor comes from quotes.csv."""
import ctypes, functools, glob, importlib, json, os, sqlite3, subprocess, tempfile
from pathlib import Path
import numpy as np
HERE = Path(__file__).parent
{top}
def f(x, grade, **properties):
    with open("calls.txt", "a") as calls:
        calls.write("x")
    return {{"y": x * float({value})}}
'''
STUDY = {"factors": {"x": {"range": [1, 2]}, "grade": {"levels": ["k", "other"]}}, "responses": ["y"]}


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    (tmp_path / "my study").mkdir()
    monkeypatch.chdir(tmp_path / "my study")
    write("quotes.csv", "1")


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)


def model(value, top="", file="model.py"):
    write(file, MODEL.format(top=top, value=value))


def settings(file="model.py", **keys):
    given = STUDY | {"simulator": {"function": f"{file}:f"} | keys}
    return load_config({"studies": {"s": given}}).studies["s"].simulator


def results(**keys):
    """The two runs' factors, and all calls so far."""
    simulator = settings(**keys)
    runs = pd.DataFrame({"run": ["1", "2"], "x": [1.0, 2.0], "grade": "k"})
    table, _ = simulate_batch(load_model(simulator, ["x", "grade"], ["y"], []), runs, simulator.properties)
    return list(table["y"] / runs["x"]), len(Path("calls.txt").read_text())


def state(**keys):
    return FunctionRuns(settings(**keys)).state(False)


@pytest.mark.parametrize(
    ("file", "value", "top"),
    [
        ("data/k.txt", "(HERE / 'data' / 'k.txt').read_text()", ""),
        ("mild steel.txt", "open('mild steel.txt').read()", ""),
        ("k.txt", "np.loadtxt(f'{grade}.txt')", ""),
        ("../library/k.txt", "open(HERE.parent / 'library' / 'k.txt').read()", ""),
        (".private/k", "os.read(os.open('.private/k', os.O_RDONLY), 9)", ""),
        ("k.txt", "K", "K = json.load(open('k' + '.txt'))"),
        ("k.txt", "kept()", "kept = functools.cache(lambda: open('k.txt').read())"),
        ("k.txt", "subprocess.check_output(['cat', 'k.txt'])", ""),
        ("k.txt", "os.popen(f'cat {HERE.name and grade}.txt').read()", ""),
        ("k.txt", "open('k.txt', 'r+').read()", ""),
        (
            "k.txt",
            "__import__('multiprocessing').get_context('spawn').Pool(1).apply(k)",
            "def k():\n    return open('k.txt').read()",
        ),
    ],
)
def test_an_edit_to_a_file_that_it_reads_makes_the_runs_again_and_undoing_it_does_not(file, value, top):
    model(value, top)
    write(file, "1")
    before = state()
    assert (results(), results(), state()) == (([1, 1], 2), ([1, 1], 2), before)
    write(file, "7")
    assert (edited := state()) != before
    assert (results(), state()) == (([7, 7], 4), edited)
    write(file, "1")
    assert results() == ([1, 1], 4) and state() != edited


def test_a_file_that_is_only_mentioned_or_that_another_function_reads_is_no_part_of_it():
    model("1", "def other():\n    return open('quotes.csv').read()")
    assert results() == ([1, 1], 2)
    before = state()
    write("quotes.csv", "2"), write("new.csv", "2")
    assert (results(), state()) == (([1, 1], 2), before)


@pytest.mark.parametrize("file", ["models/wall.py", ".models/m.py", "../elsewhere/m.py"])
def test_the_function_may_lie_anywhere(file):
    model("open(properties['material']).read()", file=file), write("alu.txt", "1")
    keys = {"file": file, "properties": {"material": "alu.txt"}}
    assert results(**keys) == ([1, 1], 2)
    write("alu.txt", "100")
    assert results(**keys) == ([100, 100], 4)
    model("3", file=file)
    assert results(**keys) == ([3, 3], 6)


def test_a_module_is_followed_past_its_compiled_copy():
    model("importlib.import_module('laws.' + grade).K"), write("laws/k.py", "K = 1")
    py_compile.compile("laws/k.py", importlib.util.cache_from_source("laws/k.py"))
    assert results() == ([1, 1], 2)
    dates = os.stat("laws/k.py")  # noqa: PTH116
    write("laws/k.py", "K = 2"), os.utime("laws/k.py", ns=(dates.st_atime_ns, dates.st_mtime_ns))
    assert results() == ([2, 2], 4)


@pytest.mark.parametrize(
    "value",
    [
        "len(glob.glob('layers/*.txt'))",
        "len(os.listdir('layers'))",
        "len(list(Path('layers').iterdir()))",
        "len(list(HERE.rglob('?.txt')))",
        "sum(len(files) for _, _, files in os.walk('layers'))",
        "1 + os.path.exists('layers/b.txt')",
        "1 + Path('layers/b.txt').is_file()",
    ],
)
def test_a_file_that_appears_where_it_looked_counts(value):
    model(value), write("layers/a.txt", "")
    assert results() == ([1, 1], 2)
    write("unrelated.md", "")
    assert results() == ([1, 1], 2)
    write("layers/b.txt", "")
    assert results() == ([2, 2], 4)


def test_a_module_that_it_tried_to_import_counts_once_it_is_there():
    model("K", "try:\n    from local_settings import K\nexcept ImportError:\n    K = 1")
    assert results() == ([1, 1], 2)
    write("local_settings.py", "K = 2")
    assert results() == ([2, 2], 4)


def test_a_file_whose_date_it_looked_at_counts():
    model("open(max(glob.glob('d/*'), key=os.path.getmtime)).read()"), write("d/a", "5"), write("d/b", "1")
    os.utime("d/a", (0, 0))
    assert results() == ([1, 1], 2)
    write("d/a", "2")
    assert results() == ([2, 2], 4)


def test_an_edit_to_a_file_that_it_updates_itself_is_asked_about():
    top = (
        "def case(x):\n    c = json.load(open('case.json')) | {'x': x}\n"
        "    Path('case.json').write_text(json.dumps(c))\n    return c['v']"
    )
    model("case(x)", top), write("case.json", '{"v": 1}')
    assert (results(), results()) == (([1, 1], 2), ([1, 1], 2))
    write("case.json", '{"v": 2}')
    with pytest.raises(TundishError, match="case.json changed"):
        results()
    assert results(reads=["case.json"]) == ([2, 2], 4)


def execute(database, statements, ending="db.close()"):
    code = (
        f"import os, sqlite3; db = sqlite3.connect({database!r}); db.executescript({statements!r}); {ending}"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_an_attached_database_counts_and_so_does_a_change_that_is_not_yet_in_the_main_file():
    top = (
        "def k():\n    db = sqlite3.connect('a.db'); db.execute(\"attach 'b.db' as b\")\n"
        "    return db.execute('select k + j from t, u').fetchone()[0]"
    )
    model("k()", top)
    execute("a.db", "pragma journal_mode = wal; create table t (k); insert into t values (1)")
    execute("b.db", "create table u (j); insert into u values (0)")
    assert results() == ([1, 1], 2)
    execute("b.db", "update u set j = 1")
    assert results() == ([2, 2], 4)
    execute("a.db", "update t set k = 2", "os._exit(0)")
    assert results() == ([3, 3], 6)


@pytest.mark.parametrize(
    "body",
    [
        "n = int(open('n').read()) if os.path.exists('n') else 0; open('n', 'w').write(str(n + 1))",
        "open('in.txt', 'w').write(str(x)); os.system('cp in.txt out.txt'); open('out.txt').read()",
        "d = tempfile.mkdtemp(dir='.'); os.system(f'echo {x} > {d}/o'); open(glob.glob(d + '/*')[0]).read()",
        "open(f'run{x}.dat', 'w').write('1'); os.listdir('.')",
    ],
)
def test_what_it_writes_itself_is_no_reason_to_call_it_again(body):
    model("work(x)", f"def work(x):\n    {body}\n    return 1")
    before = state()
    assert (results(), results(), state()) == (([1, 1], 2), ([1, 1], 2), before)


def test_a_crash_on_bad_data_is_over_once_the_data_are_mended():
    model("int(open('k.txt').read()) or os.abort()"), write("k.txt", "0")
    assert pd.isna(results()[0]).all()
    before = state()
    write("k.txt", "4")
    assert state() != before and results()[0] == [4, 4]


@pytest.mark.parametrize(("answer", "expected"), [(["data"], ([9, 9], 4)), ([], ([1, 1], 2))])
def test_what_a_compiled_library_may_have_read_is_asked_about(answer, expected):
    top = (
        "c = ctypes.CDLL(None)\n"
        "def unseen():\n"
        "    text = ctypes.create_string_buffer(1)\n"
        "    c.read(c.open(('data/' + 'K'.lower() * 2).encode(), 0), text, 1)\n"
        "    return text.value"
    )
    model("unseen()", top), write("data/kk", "1")
    assert results() == ([1, 1], 2)
    write("data/kk", "9")
    with pytest.raises(TundishError, match=r'(?s)data/kk changed.*reads: \["data/kk"\]'):
        results()
    assert results(reads=answer) == expected


def test_a_mistyped_declared_file_is_refused():
    model("1")
    with pytest.raises(TundishError, match="no file matches dta"):
        settings(reads=["dta"])


@pytest.mark.slow
def test_the_workflow_follows_a_data_file_even_after_the_store_is_lost():
    model("(HERE / 'data' / 'k.txt').read_text()"), write("data/k.txt", "1.43")
    design = {"design": {"method": "latin_hypercube", "runs": 8}, "simulator": {"function": "model.py:f"}}
    write_config(Path(), {"s": STUDY | design})

    def run(*words):
        return run_tundish(Path(), "run", "results/s/dataset.csv", *words).stderr

    def factor():
        data = read_csv("results/s/dataset.csv")
        return list(data["y"] / data["x"])

    run()
    assert factor() == pytest.approx([1.43] * 8) and "up to date" in run()
    write("data/k.txt", "143")
    assert "8 calls of the function to come, and 0 in the store. That is because data/k.txt" in run("-n")
    run()
    assert factor() == pytest.approx([143] * 8) and "up to date" in run()
    Path("store").rename("../lost"), write("data/k.txt", "2")
    run()
    assert factor() == pytest.approx([2] * 8)
