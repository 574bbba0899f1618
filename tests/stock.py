"""scikit-learn's Gaussian process, as a peer."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel
from sklearn.preprocessing import StandardScaler

from tundish.common import costs
from tundish.model.scaling import fit_encoding


def stock_gaussian_process(rows, random):
    """With Matérn 5/2, a length scale per input, white noise and standardised data."""
    encoding = fit_encoding(rows.x, rows.levels)
    scaler = StandardScaler().fit(encoding(rows.x))
    features = scaler.transform(encoding(rows.x))
    searched, processes = np.sort(random.permutation(len(features))[: costs.SEARCH_ROWS]), []
    # To be fair to it: the default floor of 1e-5 on the noise is too high for simulated data, and a single
    # start sometimes ends on a poor peak of the likelihood.
    for noise in (1.0, 1e-2):
        kernel = ConstantKernel() * Matern(np.ones(features.shape[1]), nu=2.5) + WhiteKernel(
            noise, (1e-10, 10)
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            process = GaussianProcessRegressor(kernel, normalize_y=True)
            processes.append(process.fit(features[searched], rows.y[searched]))
    process = max(processes, key=lambda fitted: fitted.log_marginal_likelihood_value_)
    if len(features) > costs.SEARCH_ROWS:
        jitter = 1e-12 * process.kernel_.diag(features[:1])[0] + 1e-10
        process = GaussianProcessRegressor(process.kernel_, alpha=jitter, optimizer=None, normalize_y=True)
        process.fit(features, rows.y)
    return lambda x: process.predict(scaler.transform(encoding(x)))
