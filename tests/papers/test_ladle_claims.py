"""The ladle's verdicts on made-up scores, for which the right answers are known."""

import pandas as pd
import pytest

from tundish.doe.guideline import guideline_table
from tundish.papers.ladle import IN_PRINT as LADLE
from tundish.papers.ladle.contributions import table3
from tundish.papers.ladle.paper import FACTORS as LADLE_FACTORS
from tundish.papers.ladle.paper import RESPONSES as LADLE_RESPONSES
from tundish.papers.ladle.sizes import table4, table5
from tundish.papers.ladle.study_claims import LadleResults, study_claims
from tundish.papers.ladle.subsets import printed_limits, table7
from tundish.validation.sweeps import size_table, subset_table

LABELS = {name: name for name in LADLE_RESPONSES}


@pytest.fixture
def agreeing():
    """Results as the paper describes them. The main effects leave a fifth of the variation over."""
    fewest, anova, subsets = LADLE.table(7).set_index("response")["count"], [], []
    for response, sets in LADLE.table(3).groupby("response"):
        shares = {}
        for inputs, percent in zip(sets["inputs"], sets["percent"], strict=True):
            new = [name for name in inputs.split(", ") if name not in shares]
            shares |= dict.fromkeys(new, (0.008 * percent - sum(shares.values())) / len(new))
            error = 0.01 if len(shares) >= fewest[response] else 0.2
            subsets.append({"response": response, "inputs": inputs, "count": len(shares), "mre": error})
        anova += [{"response": response, "factor": f, "contribution": shares[f]} for f in LADLE_FACTORS]
    sweep = [
        {"response": response, "hidden": size, "mre": 0.01 if 4 <= size <= 12 else 0.1}
        for response in LADLE_RESPONSES
        for size in range(1, 21)
    ]
    sweep, subsets = (
        pd.DataFrame(rows).eval("re_max = 3 * mre").assign(repeat=0, n=128, b=0.99, rmse=1.0)
        for rows in (sweep, subsets)
    )
    return LadleResults(
        "table", 160, pd.DataFrame(anova), guideline_table(pd.DataFrame(anova)), sweep, subsets
    )


def not_reproduced(results):
    claims = [
        c for c in study_claims(results, LABELS) if c.verdict != "reproduced" and "ABAQUS" not in c.claim
    ]
    return {claim.claim: claim.verdict for claim in claims}


def test_results_like_the_authors_reproduce_every_claim(agreeing):
    assert not_reproduced(agreeing) == {}
    shares = table3(agreeing.anova)
    assert shares["contribution"].to_numpy() == pytest.approx(shares["printed"].to_numpy())
    assert list(table7(subset_table(agreeing.subsets, printed_limits()), agreeing.anova)["fewest"]) == list(
        "356"
    )


def test_the_basis_follows_the_source(agreeing):
    assert {c.basis for c in study_claims(agreeing, LABELS)} == {"retrained on the paper's data"}
    assert {c.basis for c in study_claims(agreeing._replace(source="simulator"), LABELS)} == {"our simulator"}


def test_one_poor_size_breaks_its_range_unless_a_seed_keeps_it(agreeing):
    poor = agreeing.sweep.copy()
    poor.loc[(poor["response"] == "end_temperature") & (poor["hidden"] == 6), "re_max"] = 0.5
    claim = "end_temperature: largest relative error with 5 to 7 nodes (%)"
    assert not_reproduced(agreeing._replace(sweep=poor)) == {claim: "differs"}
    both = pd.concat([poor, agreeing.sweep.assign(repeat=1)])
    assert not_reproduced(agreeing._replace(sweep=both)) == {claim: "within seed spread"}


def test_what_the_config_leaves_out_is_not_checkable(agreeing):
    narrow = agreeing._replace(
        sweep=agreeing.sweep.query("hidden != 11"),
        subsets=agreeing.subsets.query("response != 'tensile_stress'"),
    )
    verdicts = not_reproduced(narrow)
    assert list(verdicts.values()) == ["not checkable"] * 5
    assert all(claim.startswith("tensile_stress") for claim in verdicts)


def test_tables_4_and_5_say_when_no_size_qualifies(agreeing):
    limits = {
        "compressive_stress": {"mre": 0.001},
        "end_temperature": {"mre": 0.02},
        "tensile_stress": {"b": 1},
    }
    summary = size_table(agreeing.sweep, limits)
    assert list(table4(summary)["qualifying"]) == ["no size qualifies", "4 to 12", "no size qualifies"]
    summary[["best_three_from", "best_three_to"]] = [8, 10]
    assert table5(summary, agreeing.guideline)[["lower", "upper"]].iloc[0].tolist() == [0.7, 0.9]
