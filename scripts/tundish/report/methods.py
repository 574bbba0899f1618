"""The notes on the data, and a methods paragraph written from what was run."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from tundish import __version__
from tundish.common import costs
from tundish.common.wording import counted, series
from tundish.data.levels import levels_of
from tundish.doe.plan import describe_design
from tundish.fitting.grid import is_interpolant
from tundish.fitting.surface import is_surface
from tundish.model.kinds import kind_of
from tundish.report.design import design_naming
from tundish.report.exhibits import Exhibits
from tundish.report.fidelity import basis_sentences, correction_sentences
from tundish.report.incomplete import own_row_sentences
from tundish.report.meanings import add_responses, response_meanings
from tundish.report.model_names import in_words
from tundish.report.monotone import kept_sentences, method_sentences
from tundish.report.results import Results
from tundish.report.structure import caveat_sentences, found_sentences, region_sentences, untested_sentences
from tundish.report.wrongness import stated
from tundish.validation.folds import LATER


def _size_notes(rows: int) -> Iterator[str]:
    if rows > costs.LARGE:
        yield (
            f"With more than {costs.LARGE:,} rows, Gaussian processes are left out, and the blend is chosen "
            "on only as many inner folds as it needs."
        )
    elif rows > costs.SEARCH_ROWS:
        yield f"The Gaussian processes' hyperparameters were fitted on a random {costs.SEARCH_ROWS} rows."


def _typed_sentences(results: Results) -> Iterator[str]:
    if results.decades:
        yield (
            f"For {series([*map(results.label, results.decades)])}, the models were fitted to the logarithm."
        )
    counts = {scalar.variable.display_name: scalar.span.is_open.sum() for scalar in results.data.scalars}
    if censored := [f"{name} in {counted(count, 'row')}" for name, count in counts.items() if count]:
        yield (
            f"Results were censored: {series(censored)}. For fitting, each was replaced by its expected "
            "value beyond the bound, according to a model of the other rows. In the errors, it counted only "
            "where a prediction was on the wrong side of the bound."
        )
    for variable in (variable for variable in results.data.responses if variable.outcome):
        yield (
            f"For {variable.display_name}, the {variable.measure} was modelled by Gaussian process "
            "classifiers with a probit link, fitted by expectation propagation."
        )


def _model_sentences(results: Results) -> Iterator[str]:
    if physics := results.study.physics:
        constants = results.table("calibration.csv")["constant"]
        yield (
            f"{counted(len(constants), 'constant')} of {physics.title} "
            f"{'were' if len(constants) > 1 else 'was'} calibrated on the table. Bayesian-regularised "
            f"networks were fitted to {physics.runs} runs of the calibrated simulator, and a Gaussian "
            "process to the difference between the table and the simulator."
        )
        if not (results.data.curves and results.data.scalars):
            return
        yield (
            "That applies to the curves. The responses that are single numbers were modelled without the "
            "simulator."
        )
    numbers = [response for response in results.model.responses if not response.variable.outcome]
    if numbers or len(results.model.others) > len(results.model.fields):
        yield (
            "Ensembles of Bayesian-regularised tanh networks, polynomial response surfaces"
            + (" and Gaussian processes" if len(results.data.runs) <= costs.LARGE else "")
            + (
                ", with and without logarithms and roots where the values allow them, were blended by their "
                "errors in an inner cross-validation. Each model's prediction was kept near the weighted "
                "median of all predictions."
            )
        )
    yield from _typed_sentences(results)
    for response in numbers:
        name = response.variable.display_name
        terms = kind_of(response).describe(response, len(results.data.inputs))
        if is_surface(response.terms):
            yield f"For {name}, no blend clearly beat a second-order response surface, which was kept."
        elif is_interpolant(response.terms):
            yield (
                f"For {name}, a tensor-product polynomial through all runs was expected to have a smaller "
                f"error than any blend, and was kept ({in_words(response.terms[0].description)})."
            )
        else:
            parts = "; ".join(f"{weight:.2f} × {in_words(text)}" for text, weight in terms)
            yield f"The blend for {name} was: {parts}."
    if any(field.samples for field in results.data.fields):
        yield (
            "One run's mesh was morphed onto each other run's part by a thin-plate spline between the "
            "outlines, and the fields were interpolated onto it. Its nodes' positions were modelled like the "
            "values."
        )
    kinds = {output.variable.name: output.kind for output in results.data.outputs}
    for model in results.model.others:
        name, terms = model.variable.name, kind_of(model).describe(model, len(results.data.inputs))
        yield (
            f"The {kinds[name]} {results.label(name)} was modelled by {series([text for text, _ in terms])}."
        )


def _validation_sentences(results: Results) -> Iterator[str]:
    """The folds that were run, and the errors that they measured."""
    scores = results.table("validation.csv").query("model == 'recommended'")
    for scheme, rows in scores.groupby("scheme", sort=False):
        units = results.units.schemes[str(scheme)]
        tested, count = int((units >= 0).sum()), int(units.max()) + 1
        held = counted(tested, "run" if results.data.has_wholes else "row")
        if scheme != LATER and count < tested:
            held = f"{counted(count, 'setting' if scheme == 'row' else 'group')} ({held})"
        by_measure: dict[str, list[str]] = {}
        for row in rows.itertuples():
            measure, value = stated(results, row.response).as_measured(row)
            by_measure.setdefault(measure, []).append(f"{value} for {results.label(row.response)}")
        errors = "; ".join(
            f"{measure} {series(values, len(values))}" for measure, values in by_measure.items()
        )
        yield f"Nested {rows['method'].iloc[0]} cross-validation over {held} gave {errors}."


def _classical_sentences(results: Results) -> list[str]:
    analyses = [analysis for analysis in results.analyses if analysis.experiment.pattern]
    anova = "Its effects were tested by an analysis of variance, with adjusted sums of squares."
    return results.said_of(analyses, design_naming) + [anova] * bool(analyses)


def methods_paragraph(results: Results) -> str:
    data, study = results.data, results.study
    sentences = [describe_design(study)] if study.source != "table" else _classical_sentences(results)
    if study.source == "simulator" and study.simulator:
        assumed = ", with assumed properties" if study.simulator.name else ""
        sentences.append(f"The responses were computed by {study.simulator.title}{assumed}.")
    if study.searches:
        now, then = (sum(len(level.runs) for level in levels_of(own)) for own in (data, results.planned))
        sentences.append(
            f"{counted(now - then, 'further run')} came from a search by the "
            "constrained expected improvement of Gaussian processes."
        )
    outputs, inputs = (series([v.title for v in own], len(own)) for own in (results.outputs, data.inputs))
    sentences.append(
        f"A surrogate model of {outputs} was fitted to {len(data.runs)} rows with Tundish {__version__} "
        f"(seed {study.seed}). Its input{'s were' if len(data.inputs) > 1 else ' was'} {inputs}."
    )
    sentences += [*response_meanings(results), *own_row_sentences(results), *correction_sentences(results)]
    sentences += [*_model_sentences(results), *method_sentences(results), *_size_notes(len(data.runs))]
    sentences += [*found_sentences(results), *untested_sentences(results)]
    sentences += _validation_sentences(results)
    sentences.append(
        "Scaling, fitting, the choice of model and the sizing of the 90% prediction intervals were all "
        "repeated inside each fold."
    )
    sentences += caveat_sentences(results)
    if study.calibrate:
        sentences.append(
            f"The values of {series([*map(results.label, study.calibrate.unknowns)])} were inferred from "
            "measurements through the surrogate, by sequential Monte Carlo from uniform priors over their "
            "ranges, allowing for noise and for the surrogate's error."
        )
    return " ".join(sentences)


def add_notes(results: Results, exhibits: Exhibits) -> None:
    data = results.data
    rows = f"{len(data.runs):,} rows" + " at the best level" * bool(data.cheaper)
    exhibits.text(f"The dataset has {rows} and {counted(len(data.inputs), 'input')}.")
    exhibits.paragraphs(
        [*basis_sentences(results), *data.notes, *region_sentences(results), *untested_sentences(results)]
    )
    exhibits.paragraphs(kept_sentences(results))
    exhibits.paragraphs(_size_notes(len(data.runs)))
    x = np.vstack([level.x for level in levels_of(data)])
    ranges = [
        ", ".join(v.levels) or f"{results.printed(v.name, low, 4)} to {results.printed(v.name, high, 4)}"
        for v, low, high in zip(data.inputs, x.min(axis=0), x.max(axis=0), strict=True)
    ]
    table = pd.DataFrame([(v.name, v.label, v.unit) for v in data.inputs], columns=["name", "label", "unit"])
    headings = {"name": "Name in files", "label": "Input", "unit": "Unit", "range": "Range in the data"}
    add_responses(results, exhibits)
    exhibits.table("inputs", table.assign(range=ranges), "The inputs.", headings)


def add_methods(results: Results, exhibits: Exhibits) -> None:
    exhibits.text(methods_paragraph(results))
