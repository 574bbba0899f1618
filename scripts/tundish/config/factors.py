"""Checks on a study's factors and design."""

from tundish.config.keys import Study
from tundish.config.keys.design import columns_of
from tundish.doe.factors import factors_of
from tundish.doe.layout import choose_layout
from tundish.errors import ConfigError, TundishError


def check_factors(study: Study, path: str) -> None:
    if not study.factors:
        return
    if "array" in study.inputs + study.responses:
        raise ConfigError(path, "`array` numbers a design's arrays, so it cannot be a factor or a response.")
    factors = factors_of(study)
    for factor in factors:
        at = f"{path}.factors.{factor.name}"
        if factor.range and factor.name in study.categorical:
            raise ConfigError(at, "a categorical factor takes a list of `levels`, not a `range`.")
        if factor.name.casefold() in map(str.casefold, columns_of(study.factors[factor.name])):
            raise ConfigError(
                f"{at}.table", f"the first column names the levels. Move {factor.name!r} there."
            )
        if len(set(factor.levels)) < len(factor.levels) or "" in factor.levels:
            raise ConfigError(f"{at}.levels", "a level is blank or listed twice.")
    try:
        choose_layout(factors, study.design)
    except TundishError as error:
        raise ConfigError(f"{path}.design", str(error)) from None
