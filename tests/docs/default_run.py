"""Record the default run, and write its figures into the README and the manual.

    uv run snakemake --cores all && uv run python tests/docs/default_run.py

In the sentences below, what stands between « and » comes from the record. The rest finds its place.
"""

import re
import sys
from collections import defaultdict
from pathlib import Path

import pandas as pd

from tundish.workflow.archive.default_run import RECORD, write_record

ROOT = Path(__file__).resolve().parents[2]
_SHARED = ("validation.csv", "sensitivity.csv", "optimum.csv", "paper/claims.csv", "paper/table_choices.csv")
HEADLINES = {
    "ladle": (*_SHARED, "paper/table3.csv", "sweep/summary.csv"),
    "pellet": (*_SHARED, "paper/table_schemes.csv", "calibration.csv"),
}
VERDICTS = ("reproduced", "within seed spread", "differs", "not checkable")
READINGS = {
    "as configured": "As configured",
    "inputs in −1..1": "Inputs: rescaled to -1..1, as MATLAB does",
    "responses in 0.1..0.9": "Responses: scaled to 0.1..0.9, as the inputs are",
    "starting weights within ±0.3": "Starting weights: within ±0.3",
    "tested runs in the inner 70% of each range": "Tested arrays: in the inner 70% of each range",
    "that, with inputs in −1..1": "Tested arrays: in the inner 70%, with inputs in -1..1",
}


def _table(study, name):
    return pd.read_csv(RECORD / study / f"{name}.csv")


def _short(value):
    return f"{value:#.2g}".rstrip(".")


def _percents(values):
    return ", ".join(f"{_short(100 * value)}%" for value in values)


def _claimed(claims, words):
    return claims["recomputed"][claims["claim"].str.contains(words, regex=False)].tolist()


def _verdicts(claims):
    return ", ".join(str((claims["verdict"] == verdict).sum()) for verdict in VERDICTS)


def _ladle():
    claims, sweep = _table("ladle", "paper/claims"), _table("ladle", "sweep/summary")
    scores = _table("ladle", "validation").query("model == 'recommended'").set_index("response")
    scores, shares = scores.loc[sweep["response"]], _table("ladle", "paper/table3")
    off = 100 * (shares["contribution"] - shares["printed"]).abs()
    sizes = ", ".join(f"{row.best_three_from} to {row.best_three_to}" for row in sweep.itertuples())
    yield "README.md", f"relative errors are «{_percents(scores['mre'])}» for its three responses"
    for row in (
        f"10 sums | «{off.mean():.1f}» points away on average, «{off.max():.1f}» at most |",
        f"10, 50, 70 | «{', '.join(_claimed(claims, ': PF, '))}» |",
        f"4 to 6, 5 to 7, 10 to 12 | «{sizes}» |",
        f"2.5% | at best «{_percents(sweep['mre'])}» |",
        f"3, 5, 6 | «{', '.join(_claimed(claims, 'fewest inputs'))}» |",
        f"11%, 15% | «{_percents(scores['mre'])}» and «{_percents(scores['re_max'])}» |",
        f"not checkable | | «{_verdicts(claims)}» |",
    ):
        yield "docs/reproduction.md", row
    choices = _table("ladle", "paper/table_choices").set_index("Alternative").filter(like="mean relative")
    for reading, name in READINGS.items():
        cells = (
            ("**{:.1f}%**" if "holds" in c else "{:.1f}%").format(float(c.split()[0]))
            for c in choices.loc[name]
        )
        yield "docs/reproduction.md", f"\n| {reading} | «{'» | «'.join(cells)}» |"


def _pellet():
    table4, last, by_row, by_condition = map(_short, _table("pellet", "paper/table_schemes")["rmse"])
    rmse = _table("pellet", "validation").query("headline").set_index("model")["rmse"].map(_short)
    choices = (
        _table("pellet", "paper/table_choices").iloc[1:4, [1, -1]].map(lambda c: float(str(c).split()[0]))
    )
    (least, lowest), (most, _) = choices.min().map(_short), choices.max().map(_short)
    yield "README.md", f"(RMSE «{table4}», against"
    yield "README.md", f"has not seen, the error is «{by_condition}». A"
    yield "README.md", f"reaches «{rmse['recommended']}» there"
    for row in (
        f"0.0057, from its pairs | «{table4}» |",
        f"leaving one row out | | «{by_row}» |",
        f"on rows 101 to 123 | | «{last}» |",
        f"the same, leaving one condition out | | «{by_condition}» |",
        f"`recommended`, leaving one condition out | | «{rmse['physics']}, {rmse['recommended']}» |",
        f"in the same order | | «{_verdicts(_table('pellet', 'paper/claims'))}» |",
        f"stays between «{least}» and «{most}» under",
        f"rows 101 to 123 stays at «{lowest}» or more",
    ):
        yield "docs/reproduction.md", row


def current_pages():
    sentences = defaultdict(list)
    for page, sentence in (*_ladle(), *_pellet()):
        sentences[ROOT / page].append(sentence)
    for page, own in sentences.items():
        text = page.read_text()
        for sentence in own:
            parts = re.split("«(.*?)»", sentence)
            # The words are kept as they stand, wherever the page breaks its lines.
            words = ["(" + r"\s+".join(map(re.escape, part.split(" "))) + ")" for part in parts[::2]]
            filled = "".join(rf"\g<{k}>{value}" for k, value in enumerate([*parts[1::2], ""], 1))
            text, count = re.subn("[^|\n]*?".join(words), filled, text)
            assert count == 1, f"{page.name} has {count} places for: {sentence}"
        yield page, text


if __name__ == "__main__":
    write_record(Path(sys.argv[1]) if sys.argv[1:] else ROOT / "results", HEADLINES)
    for path, content in current_pages():
        path.write_text(content)
