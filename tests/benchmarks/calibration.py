"""Unknowns from made-up measurements, against the truth and against the true function's intervals."""

from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pandas as pd

from benchmarks.verdicts import Figure
from calibrations import CASES, COARSE, COOLING, PRODUCT, WALL, Rig
from tundish.calibration.findings import INSEPARABLE, LEFT_OUT

MEASUREMENTS = 50
ALL = CASES | {"coarse surrogate": COARSE, "product": PRODUCT}
RIGS = {"cooling": COOLING, "wall": WALL}
HOLDING = ("clean", "dropouts", "spikes", "stated", "repeats", "shared", "correlated")
WITHOUT_TARGET = (
    "proportional",
    "few",
    "few_with_a_bad_start",
    "few_with_a_dropout",
    "stuck",
    "step",
    "drift",
)


def trial(name, seed):
    """Of one surrogate: the shares of intervals that hold and of calibrations that warn, and the widths."""
    case, random, found = ALL[name], np.random.default_rng([seed, 2]), []
    model = case.surrogate(seed)
    for _ in range(MEASUREMENTS if name in CASES else 10):
        records = case.records(x := case.settings(random), random)
        findings, truth = case.findings(model, records), x[0, case.unknowns]
        values, misfit = findings.values, any(text.startswith("No setting") for text in findings.warnings)
        inside = np.mean((values["low"] <= truth) & (truth <= values["high"]))
        wider = (
            np.nan
            if case is PRODUCT
            else np.median((values["high"] - values["low"]) / case.true_widths(x, records))
        )
        found.append((inside, (values["finding"] == INSEPARABLE).any(), misfit, wider))
    return *np.mean(found, axis=0)[:3], np.median(found, axis=0)[3]


def record_trial(case, model, kind, seed):
    rig = Rig(case, seed)
    findings = case.findings(model, [getattr(rig, kind)()])
    values, span = findings.values, findings.values["highest"] - findings.values["lowest"]
    inside = (values["low"] <= rig.truth) & (rig.truth <= values["high"])
    return {
        "inside": inside.mean(),
        "all inside": inside.all(),
        "warned": bool(findings.warnings),
        "honest": inside.all() or bool(findings.warnings),
        "left out": (findings.fit["finding"] == LEFT_OUT).sum(),
        "square": np.mean(((values["value"] - rig.truth) / span) ** 2),
        "width": np.mean((values["high"] - values["low"]) / span),
    }


def record_figures(arguments):
    """Records that go wrong in one way each. A seed has its own truth and noise, on one surrogate."""
    for name, case in RIGS.items():
        kinds = [k for k in (*HOLDING, "lag", *WITHOUT_TARGET) if arguments.only.search(f"{name}, {k}")]
        model, means = kinds and case.surrogate(0), {}
        for kind in dict.fromkeys(["clean"] * bool({"dropouts", "spikes"} & {*kinds}) + kinds):
            trials = [record_trial(case, model, kind, seed) for seed in range(arguments.seeds)]
            own = means[kind] = pd.DataFrame(trials).mean()
            detail, title = (
                ", ".join(f"{k} {v:.3g}" for k, v in own.drop("square").items()),
                f"{name}, {kind}",
            )
            if kind in HOLDING:
                yield Figure(f"{title}: intervals that hold the truth", own["inside"], 0.8, detail=detail)
            else:
                least = 0.8 if kind == "lag" else -np.inf
                yield Figure(f"{title}: hold the truth, or warn", own["honest"], least, detail=detail)
            if kind in ("dropouts", "spikes"):
                ratio = np.sqrt(own["square"] / means["clean"]["square"])
                yield Figure(f"{title}: error over the clean one", ratio, most=1.5)
            if kind == "correlated":
                yield Figure(f"{title}: warn", own["warned"], most=0.15)


def figures(arguments):
    yield from record_figures(arguments)
    seeds = range(arguments.seeds)
    with ProcessPoolExecutor(arguments.cores) as pool:
        for name in filter(arguments.only.search, ALL):
            inside, inseparable, misfit, wider = np.array(list(pool.map(trial, [name] * len(seeds), seeds))).T
            detail = f"{inside.min():.2f} to {inside.max():.2f}; called a misfit {misfit.mean():.1%}"
            if name == "product":
                yield Figure(
                    "product: reported as inseparable", inseparable.mean(), 1.0, detail=f"inside {detail}"
                )
                continue
            detail += f", inseparable {inseparable.mean():.1%}"
            yield Figure(f"{name}: intervals that hold the truth", np.median(inside), 0.8, 0.97, detail)
            most = 1.5 if name in CASES else np.inf
            yield Figure(
                f"{name}: width over the true function's",
                np.median(wider),
                most=most,
                detail=f"worst {wider.max():.2f}",
            )
