"""Polynomial response surfaces."""

from functools import cache
from itertools import combinations_with_replacement
from math import comb

import numpy as np
from scipy.linalg import svd

from tundish.common import costs
from tundish.common.averages import mean
from tundish.model.terms import Polynomial, monomials

RIDGES = np.logspace(-10, 3, 27)


def affordable(features: int, degree: int) -> bool:
    return degree <= 1 or comb(features + degree, degree) <= costs.MOST_MONOMIALS


@cache
def factors_up_to(features: int, degree: int) -> np.ndarray:
    return np.array(list(combinations_with_replacement(range(features + 1), max(degree, 1))))


def fit_least_squares(features: np.ndarray, y: np.ndarray, degree: int) -> Polynomial:
    """The textbook response surface. Centring keeps the constant out of a two-level input's square."""
    factors = factors_up_to(features.shape[1], degree)
    basis = monomials(features, factors[1:])
    means = basis.mean(axis=0)
    coefficients = np.linalg.lstsq(basis - means, y - y.mean(), rcond=1e-10)[0]
    return Polynomial(factors, np.concatenate([[y.mean() - means @ coefficients], coefficients]))


class Ridge:
    """Higher orders are shrunk harder, by the amount that gives the least leave-one-out error.

    Nearly all the work is on the features, and serves every response.
    """

    def __init__(self, features: np.ndarray, degree: int) -> None:
        self.factors = factors_up_to(features.shape[1], degree)
        basis = monomials(features, self.factors[1:])
        self.prior, self.means = 0.3 ** ((self.factors[1:] > 0).sum(axis=1) - 1.0), basis.mean(axis=0)
        scaled = (basis - self.means) * self.prior
        try:
            self.left, self.singular, self.right = np.linalg.svd(scaled, False)
        except np.linalg.LinAlgError:  # the quick driver can fail where many rows repeat most of their inputs
            self.left, self.singular, self.right = svd(scaled, False, lapack_driver="gesvd")
        self.kept = self.singular**2 / (self.singular**2 + RIDGES[:, None])
        self.freedom = np.maximum(1 - 1 / len(features) - self.kept @ (self.left**2).T, 1e-9)

    def fit(self, y: np.ndarray) -> Polynomial:
        centred = y - (middle := mean(y))
        projected = centred @ self.left
        residuals = centred - (self.kept * projected) @ self.left.T
        ridge = RIDGES[((residuals / self.freedom) ** 2).sum(axis=1).argmin()]
        coefficients = self.prior * ((self.singular / (self.singular**2 + ridge) * projected) @ self.right)
        return Polynomial(self.factors, np.concatenate([[middle - self.means @ coefficients], coefficients]))
