"""The pellet paper's claims, and what they come to."""

import re
from collections.abc import Mapping

import pandas as pd

from tundish.common.wording import counted, number
from tundish.papers.pellet import IN_PRINT, schemes, weights
from tundish.papers.pellet.description import printed_recipe
from tundish.papers.pellet.paper import FINAL, INPUTS, REFITS, SCHEMES, VARIED, rate_trainers, score_files
from tundish.papers.pellet.predictions import printed_scores
from tundish.papers.pellet.printed_claims import printed_claims
from tundish.papers.pellet.refit import Refits
from tundish.papers.pellet.study_claims import (
    Scores,
    final_claims,
    lowest_error,
    model_claims,
    retrained_claims,
)
from tundish.report.experiments import algorithm
from tundish.reproduction.alternatives import judged, with_alternatives
from tundish.reproduction.claims import Claim, tally
from tundish.reproduction.folder import PaperFolder
from tundish.reproduction.recipes import departures, settings_of

CHOICES = {
    "nodes": "hidden nodes",
    "trainers": "training algorithm",
    "rates": "learning rate",
    "populations": "population of the genetic search",
}


def _schemes(scores: Scores) -> str:
    rmse = {name: scores[name]["rmse"].median() for name in schemes.NAMES}
    seeds = scores["table4_rows"]["rmse"]
    return (
        "On the test rows that Table 4 prints, the paper's network, retrained with "
        f"{counted(len(seeds), 'seed')}, has a median RMSE of {number(rmse['table4_rows'], 2)} (best seed "
        f"{number(seeds.min(), 2)}, worst {number(seeds.max(), 2)}). The table's own pairs of actual and "
        f"predicted values give {number(printed_scores()['rmse'], 2)}. The same recipe gives "
        f"{number(rmse['each_row'], 2)} with one row left out at a time, {number(rmse['last_rows'], 2)} on "
        f"rows 101 to 123, and {number(rmse['each_condition'], 2)} with one condition left out at a time: "
        f"{number(rmse['each_condition'] / rmse['table4_rows'], 2)} times the error on Table 4's rows."
    )


def _unseen_conditions(scores: Scores, validation: pd.DataFrame) -> str:
    models, network = schemes.by_condition(validation), scores["each_condition"]["rmse"].median()
    return (
        f"On conditions that it has not seen ({models.loc['physics', 'method']}, calibrated again in each "
        f"fold), our reduction model alone has an RMSE of {number(models.loc['physics', 'rmse'], 2)} and the "
        f"recommended model {number(models.loc['recommended', 'rmse'], 2)}, against {number(network, 2)} for "
        "the paper's network. That is its median over seeds; “Comparison of models” has one seed of it, "
        f"which gives {number(models.loc['paper', 'rmse'], 2)}. The errors of our two models are somewhat "
        "optimistic, since the reduction model's form was chosen with all curves in view."
    )


def _from_table4() -> str:
    text, own = IN_PRINT.stated(), printed_scores()
    return (
        f"Table 4's pairs give an RMSE of {100 * own['rmse']:.2f}% and a mean absolute percentage error "
        f"(MAPE) of {100 * own['mre']:.2f}%, where the text has {text['rmse_percent']}% and "
        f"{text['mape_percent']}%. The text's R² is {text['r2']}. The pairs' squared correlation is "
        f"{own['squared_correlation']:.5f}, and the paper's own formula, Eq. 26, gives "
        f"{own['r2_uncentred']:.5f}."
    )


def _from_table5(labels: Mapping[str, str]) -> str:
    table = weights.printed_importance(INPUTS)
    order = table["input"].map(labels).groupby(table["method"]).agg(" > ".join)
    gap = (table["printed"] - table["from_table5"]).abs().max()
    return (
        f"Table 6 follows from Table 5's weights to within {gap:.4f}. From most to least important, the "
        f"connection-weight measure ranks the inputs {order['connection_weights']}. The modified Garson "
        f"measure ranks them {order['garson']}."
    )


def _choices(scores: Scores) -> str:
    text, parts = printed_recipe(), []
    for name, label in CHOICES.items():
        rows, varied = scores[name], VARIED[name]
        outcome = lowest_error(text[varied], rows[rows[varied] != 0], varied)
        parts.append(
            f"{label}: {algorithm(outcome.recomputed) or 'unknown'}, where the paper has {outcome.printed} "
            f"(verdict: {outcome.verdict})"
        )
    return (
        "These settings give our lowest median RMSE. "
        f"{'. '.join(part[0].upper() + part[1:] for part in parts)}."
    )


def _with_labels(claim: Claim, labels: Mapping[str, str]) -> Claim:
    """For the orders of the inputs."""
    return Claim(*(re.sub("|".join(INPUTS), lambda name: labels[name[0]], text) for text in claim))


def publish(folder: PaperFolder) -> None:
    scores = {name: folder.read(file) for name, file in score_files([*VARIED, *SCHEMES]).items()}
    validation, fits, labels = folder.read("validation.csv"), Refits.load(folder.file(REFITS)), folder.labels
    recipe, trainers = folder.study.experiments[FINAL].settings[0].recipe, rate_trainers(folder.study)
    schemes.publish(folder, scores, validation)
    inputs = [name for name in labels if name in INPUTS]
    claims = [*printed_claims(), *retrained_claims(scores, trainers, inputs, fits), *model_claims()]
    claims = [_with_labels(claim, labels) for claim in claims]
    settings = settings_of(recipe, ("trainer", "hidden", "epochs", "goal", "population", "generations"))
    findings = [
        *departures(settings, printed_recipe()),
        _schemes(scores),
        _unseen_conditions(scores, validation),
        _from_table4(),
        _from_table5(labels),
        _choices(scores),
        f"{tally(claims)} {folder.origin}",
    ]
    known, new = (number(scores[name]["rmse"].median(), 2) for name in ("table4_rows", "each_condition"))
    gist = (
        f"The paper's network has an RMSE of {known} on its test rows, which lie on curves that it was "
        f"trained on, and of {new} on a condition that it has not seen."
    )
    folder.conclusions(findings, with_alternatives(claims, judged(folder, final_claims)), gist)
