"""Polynomial response surfaces."""

from itertools import combinations_with_replacement
from math import comb

import numpy as np

from tundish.models.terms import Polynomial, monomials

MOST_MONOMIALS = 400
RIDGES = np.logspace(-10, 3, 27)


def affordable(features: int, degree: int) -> bool:
    return degree <= 1 or comb(features + degree, degree) <= MOST_MONOMIALS


def factors_up_to(features: int, degree: int) -> np.ndarray:
    return np.array(list(combinations_with_replacement(range(features + 1), max(degree, 1))))


def fit_least_squares(features: np.ndarray, y: np.ndarray, degree: int) -> Polynomial:
    """The textbook response surface. Centring keeps the constant out of a two-level input's square."""
    factors = factors_up_to(features.shape[1], degree)
    basis = monomials(features, factors[1:])
    means = basis.mean(axis=0)
    coefficients = np.linalg.lstsq(basis - means, y - y.mean(), rcond=1e-10)[0]
    return Polynomial(factors, np.concatenate([[y.mean() - means @ coefficients], coefficients]))


def fit_ridge(features: np.ndarray, y: np.ndarray, degree: int) -> Polynomial:
    """Higher orders are shrunk harder, by the amount that gives the least leave-one-out error."""
    factors = factors_up_to(features.shape[1], degree)
    if degree == 0:
        return Polynomial(factors[:1], np.array([y.mean()]))
    basis = monomials(features, factors[1:])
    prior = 0.3 ** (np.count_nonzero(factors[1:], axis=1) - 1.0)
    means = basis.mean(axis=0)
    left, singular, right = np.linalg.svd((basis - means) * prior, full_matrices=False)
    projected = left.T @ (y - y.mean())
    kept = singular**2 / (singular**2 + RIDGES[:, None])
    residuals = (y - y.mean()) - (kept * projected) @ left.T
    freedom = np.maximum(1 - 1 / len(y) - kept @ (left**2).T, 1e-9)
    ridge = RIDGES[np.argmin(((residuals / freedom) ** 2).sum(axis=1))]
    coefficients = prior * (right.T @ (singular / (singular**2 + ridge) * projected))
    return Polynomial(factors, np.concatenate([[y.mean() - means @ coefficients], coefficients]))
