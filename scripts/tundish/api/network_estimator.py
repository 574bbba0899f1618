"""The network as a scikit-learn regressor."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from tundish.config.keys.checking import checked
from tundish.config.keys.training import NetworkSettings
from tundish.errors import ConfigError, TundishError
from tundish.fitting.networks import fit_recipe
from tundish.fitting.trainers.recipe import Recipe


class NetworkRegressor(RegressorMixin, BaseEstimator):
    """One tanh hidden layer and a linear output. The parameters are those of the config's `network`.

    Parameters
    ----------
    hidden : int
        The number of hidden nodes.
    trainer : str
        trainbr, trainlm, trainscg, trainrp or traingdx.
    options : dict, optional
        The trainer's own, such as `epochs`.
    early_stopping : float
        The share of the rows that decide when to stop. With 0, none do.
    genetic : dict, optional
        The settings of a genetic search for the first weights.
    precision : str
        float64 or float32.
    random_state : int, RandomState or None

    Attributes
    ----------
    n_iter_, stopped_
        The epochs that were run, and the reason for stopping.

    Examples
    --------
    >>> import numpy as np, tundish
    >>> X = np.linspace(0, 3, 20)[:, None]
    >>> network = tundish.NetworkRegressor(hidden=3, random_state=0).fit(X, np.sin(X[:, 0]))
    >>> network.predict([[np.pi / 2]]).round(1).tolist()
    [1.0]
    """

    def __init__(
        self,
        hidden: int = 10,
        trainer: str = "trainbr",
        options: Mapping[str, float] | None = None,
        early_stopping: float = 0.0,
        genetic: Mapping[str, int] | None = None,
        precision: str = "float64",
        random_state: Any = None,
    ) -> None:
        self.hidden = hidden
        self.trainer = trainer
        self.options = options
        self.early_stopping = early_stopping
        self.genetic = genetic
        self.precision = precision
        self.random_state = random_state

    def _recipe(self) -> Recipe:
        given = {k: v.item() if isinstance(v, np.generic) else v for k, v in self.get_params().items()}
        del given["random_state"]
        try:
            return checked(NetworkSettings, given).recipe()
        except TundishError as error:
            causes = (f"{each.path}: {each.cause}" for each in error.faults if isinstance(each, ConfigError))
            raise ValueError(f"NetworkRegressor, {' '.join(causes)}") from None

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, y_numeric=True, dtype=np.float64)
        random = np.random.default_rng(check_random_state(self.random_state).randint(2**31))
        self.network_, fit = fit_recipe(X, y.astype(float), [0] * X.shape[1], self._recipe(), random)
        self.n_iter_, self.stopped_ = fit.epochs, fit.reason
        return self

    def predict(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self.network_(validate_data(self, X, reset=False, dtype=np.float64))
