"""Fresh errors and intervals for grades that were run and that were not, against plain levels."""

from concurrent.futures import ProcessPoolExecutor
from itertools import product

import numpy as np
import pandas as pd

import tundish
from benchmarks.verdicts import Figure
from catalogues import RANGES, TRUTHS, UNTUNED, catalogue, factors, results, settings
from tundish.fitting.levels import rms

RUNS, UNRUN, FRESH = 36, 24, 960
RUN_GRADES = (4, 9, RUNS)


def _judged(found, y):
    """The error, and the share inside the intervals."""
    if not len(y):
        return np.nan, np.nan
    return rms(found["y_pred"] - y), np.mean((found["y_low"] <= y) & (y <= found["y_high"]))


def trial(case):
    name, count, seed = case
    random = np.random.default_rng([list(TRUTHS).index(name), count, seed])
    grades = catalogue(count + UNRUN, random)
    runs, truth = results(name, grades[:count], RUNS, random), TRUTHS[name]
    seen, unseen = (settings(part, FRESH, random) for part in (grades[:count], grades[count:]))
    fitted = tundish.fit(runs, ["y"], factors=factors(grades))
    at_seen, at_unseen = fitted.predict(seen), fitted.predict(unseen)
    found = {"name": name, "grades": count}
    unlike = (at_unseen.groupby("grade")["extrapolating"].transform("all")).to_numpy()
    found["flagged"], y = unlike.mean(), truth(unseen)
    found["seen"], found["seen_inside"] = _judged(at_seen, truth(seen))
    found["unseen"], found["unseen_inside"] = _judged(at_unseen[~unlike], y[~unlike])
    found["unlike"], found["unlike_inside"] = _judged(at_unseen[unlike], y[unlike])
    # Plain levels can only give the mean of the grades that were run, and those must recur.
    if count < RUNS:
        plain = tundish.fit(runs, ["y"], factors=RANGES | {"grade": {"levels": [*grades["grade"][:count]]}})
        found["plain_seen"], found["plain_inside"] = _judged(plain.predict(seen), truth(seen))
        each = [plain.predict(unseen.assign(grade=grade))["y_pred"] for grade in grades["grade"][:count]]
    else:
        plain = tundish.fit(runs, ["y"], factors=RANGES)
        found["plain_seen"], found["plain_inside"] = _judged(plain.predict(seen), truth(seen))
        each = [plain.predict(unseen)["y_pred"]]
    found["plain_unseen"] = rms((np.mean(each, axis=0) - y)[~unlike]) if not unlike.all() else np.nan
    reported = fitted.validation.query("model == 'recommended'").set_index("scheme")["rmse"]
    found["reported_seen"], found["reported_unseen"] = reported["row"], reported["level3"]
    found["reported_plain"] = plain.validation.query("model == 'recommended' and headline")["rmse"].item()
    return found


def _mean_ratio(table, over, under):
    return float(np.exp(np.log(table[over] / table[under]).mean()))


def figures_of(table):
    untuned = table["name"].isin(UNTUNED)
    parts = {f"{count} grades run": own for count, own in table.groupby("grades")}
    for title, own in (parts | {"untuned truths": table[untuned]}).items():
        if own.empty:
            continue
        for grades in ("seen", "unseen"):
            name = f"{title}, {grades}"
            yield Figure(
                f"{name}: error over plain levels'", _mean_ratio(own, grades, f"plain_{grades}"), most=1.1
            )
            yield Figure(f"{name}: inside", own[f"{grades}_inside"].mean(), least=0.85, most=0.96)
            ratio = _mean_ratio(own, grades, f"reported_{grades}")
            yield Figure(f"{name}: fresh error over reported", ratio, least=1 / 1.5, most=1.5)
        yield Figure(f"{title}, plain levels: inside", own["plain_inside"].mean())
        yield Figure(
            f"{title}, plain levels: fresh over reported", _mean_ratio(own, "plain_seen", "reported_plain")
        )
        yield Figure(f"{title}: share of unseen grades flagged", own["flagged"].mean())
        yield Figure(
            f"{title}: error of flagged over unflagged", _mean_ratio(own, "unlike", "unseen"), least=1
        )


def figures(arguments):
    cases = product(filter(arguments.only.search, TRUTHS), RUN_GRADES, range(arguments.seeds))
    with ProcessPoolExecutor(arguments.cores) as pool:
        yield from figures_of(pd.DataFrame(pool.map(trial, cases)))
