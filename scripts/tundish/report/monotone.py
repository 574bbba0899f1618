"""Which responses were kept monotone, and where the data say otherwise."""

from collections.abc import Iterator

import numpy as np

from tundish.common.wording import series
from tundish.explain.reversals import Reversal, reversals
from tundish.fitting.mending import TILT
from tundish.fitting.monotone import NETWORK
from tundish.model.kinds import kind_of
from tundish.report.results import Results

MOST_NAMED = 6  # other inputs, in the place of a reversal


def _declared(results: Results) -> dict[str, str]:
    """By response, such as `rising with soak and falling with cool`."""
    return {
        response: series([f"{word} with {results.label(name)}" for name, word in inputs.items()])
        for response, inputs in results.study.monotone.items()
        if inputs
    }


def kept_sentences(results: Results) -> list[str]:
    return [
        f"{results.label(response)} is kept {how}, everywhere in the region."
        for response, how in _declared(results).items()
    ]


def _disagreement(results: Results, found: Reversal) -> str:
    response, name = found.response, results.data.input_names[found.column]
    word = results.study.monotone[response][name]
    start, end = (results.amount(name, value) for value in found.between)
    others = np.where(np.arange(len(found.setting)) == found.column, np.nan, found.setting)
    place = f"at {results.setting(others)}" if len(others) <= MOST_NAMED + 1 else f"through run {found.run}"
    return (
        f"The data disagree that {results.label(response)} is {word} with {results.label(name)}. A model "
        f"without `monotone` {'falls' if word == 'rising' else 'rises'} by "
        f"{results.amount(response, found.size, 2)} as {results.label(name)} goes from {start} to "
        f"{end}{f' ({place})' * (len(others) > 1)}, and its error could explain only about "
        f"{results.amount(response, found.allowed, 2)}. Predictions follow `monotone` regardless, so check "
        "that setting and the runs."
    )


def _reversals(results: Results) -> list[Reversal]:
    return list(reversals(results.study, results.planned, results.units.layout))


def disagreements(results: Results) -> list[str]:
    return [_disagreement(results, found) for found in results.once(_reversals)] if _declared(results) else []


def method_sentences(results: Results) -> Iterator[str]:
    models = {model.variable.name: model for model in results.model.outputs}
    for response, how in _declared(results).items():
        model = models[response]
        terms = " ".join(text for text, _ in kind_of(model).describe(model, len(results.data.inputs)))
        if NETWORK in terms:
            means = (
                "a tanh network with sign-constrained weights, fitted to the unconstrained model, replaced it"
            )
        elif TILT in terms:
            means = "small corrections offset the contrary slopes that a search of the region found"
        else:
            means = "a search of the region found no contrary slope in its model"
        yield f"{results.label(response)} was constrained to be {how}: {means}."
