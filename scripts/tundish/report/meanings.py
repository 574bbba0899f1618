"""What each response and expression is, in words."""

import re
from collections.abc import Iterable

import pandas as pd

from tundish.data.dataset import Variable
from tundish.data.features import Feature
from tundish.data.field_features import ABOVE, AT, BELOW
from tundish.report.exhibits import Exhibits
from tundish.report.results import Results

_SUMMARIES = {"max": "highest", "min": "lowest", "mean": "mean", "last": "last"}


def _along(results: Results, curve: str) -> Variable | None:
    return next((own.along for own in results.data.curves if own.variable.name == curve), None)


def _of_feature(results: Results, feature: Feature) -> str:
    whole, along, kind = results.label(feature.curve), _along(results, feature.curve), feature.kind
    level = results.as_typed(feature.curve, feature.number)
    if kind in (ABOVE, BELOW):
        return f"the share of the part in which {whole} is {'above' if kind == ABOVE else 'below'} {level}"
    if kind == AT:
        return f"the value of {whole} at the point ({', '.join(f'{each:.12g}' for each in feature.place)})"
    if kind.startswith("arg") and "_" in kind:
        return f"the {kind[-1]} coordinate at which {whole} is {_SUMMARIES[kind[3:6]]}"
    if kind in _SUMMARIES:
        over = f"along {along.display_name}" if along else "in the part"
        return f"the {_SUMMARIES[kind]} value of {whole} {over * (kind != 'last')}".strip()
    station = f"the value of {along.display_name}" if along else "the point"
    if kind.startswith("arg"):
        return f"{station} at which {whole} is {_SUMMARIES[kind[3:]]}"
    if feature.is_crossing:
        return f"{station} at which {whole} is first at or {'above' if kind == '>' else 'below'} {level}"
    at = f"{along.display_name} = {results.as_typed(along.name, feature.number)}" if along else feature.number
    return f"the value of {whole} at {at}"


def _of_expression(results: Results, text: str) -> str:
    """With labels for names."""
    names = sorted({*results.variables, *results.wanted.expressions}, key=len, reverse=True)
    pattern = rf"`([^`]+)`|(?<![\w.])({'|'.join(map(re.escape, names))})(?![\w(])|\s*(\*\*?)\s*"
    signs = {"*": " × ", "**": "^"}
    return re.sub(pattern, lambda found: signs.get(found[3]) or results.label(found[1] or found[2]), text)


def meaning_of(results: Results, name: str) -> str:
    """What follows `<label> is`. Empty where the label is all that is known."""
    study = results.study
    if name in results.terms and results.terms[name].meaning:
        return results.terms[name].meaning
    if name in study.features:
        return _of_feature(results, study.features[name])
    if study.optimise and name in study.optimise.expressions:
        return f"calculated as {_of_expression(results, study.optimise.expressions[name])}"
    return ""


def meaning_sentences(results: Results, names: Iterable[str]) -> list[str]:
    return [f"{results.label(name)} is {text}." for name in names if (text := meaning_of(results, name))]


def response_meanings(results: Results) -> list[str]:
    return meaning_sentences(results, (variable.name for variable in results.outputs))


def kind_in_words(results: Results, variable: Variable) -> str:
    """Empty for one plain number a run."""
    if along := _along(results, variable.name):
        return f"a curve along {along.display_name}"
    if any(variable == field.variable for field in results.data.fields):
        return "a field over the part"
    return f"{' or '.join(variable.outcome)}, predicted as the {variable.measure}" * bool(variable.outcome)


def add_responses(results: Results, exhibits: Exhibits) -> None:
    expressions = results.wanted.expressions if results.study.optimise else {}
    kinds = {v: kind_in_words(results, v) or "a number" for v in results.outputs}
    kinds |= {results.variable(name): "an expression" for name in expressions}
    rows = [(v.name, v.display_name, v.unit, kind, meaning_of(results, v.name)) for v, kind in kinds.items()]
    table = pd.DataFrame(rows, columns=["name", "label", "unit", "kind", "meaning"])
    headings = {"name": "Name in files", "label": "Response", "unit": "Unit", "kind": "Kind"}
    caption = "The responses" + ", and the expressions that are calculated in `optimise`" * bool(expressions)
    filled = table.loc[:, (table != "").any()]
    exhibits.table("responses", filled, f"{caption}.", headings | {"meaning": "What it is"})
