"""Tables of designed experiments, taken through `init` and the classical analysis without the workflow."""

from contextlib import chdir
from itertools import product
from pathlib import Path
from tempfile import mkdtemp

import numpy as np
import yaml

from tundish.cli.main import main
from tundish.config.studies import load_config
from tundish.data.dataset import Dataset, Scalar, Variable
from tundish.data.ingest.build import build_dataset
from tundish.doe.classical.analysis import analyses_of

WORKSHEETS = Path(__file__).parent / "worksheets"
L9 = np.array([(a, b, (a + b) % 3, (a + 2 * b) % 3) for a, b in product(range(3), repeat=2)], float)


def grid(*counts):
    return np.array(list(product(*map(range, counts))), float)


def study_of(**keys):
    return load_config({"studies": {"s": keys}}).studies["s"]


def initialised(folder, table, *words):
    """The keys that `init` writes."""
    with chdir(mkdtemp(dir=folder)):
        assert main(["init", str(table), "-r", *words]) == 0
        (keys,) = yaml.safe_load(Path("config.yaml").read_text("utf-8"))["studies"].values()
    return keys


def analysis_of(keys):
    study = study_of(**keys)
    return analyses_of(study, build_dataset(study))[0]


def analysed(x, y, goal=None, arrays=None, block=None, **keys):
    """The inputs are a, b, c, ..."""
    names = list("abcdefghijklmno"[: x.shape[1]])
    inputs = [Variable(name) for name in names]
    if block is not None:
        x = np.column_stack([x, block])
        inputs.append(Variable("day", levels=tuple(map(str, np.unique(block))), block=True))
    data = Dataset(
        list(map(str, range(len(x)))),
        inputs,
        x,
        [Scalar(Variable("y"), y)],
        {"array": arrays} if arrays else {},
    )
    factors = {name: {"range": [0, 1]} for name in names}
    design = {"method": "latin_hypercube", "runs": 9}
    keys |= {"signal_to_noise": {"y": goal}} if goal else {}
    return analyses_of(
        study_of(table="t.csv", responses=["y"], factors=factors, design=design, **keys), data
    )[0]
