"""Plain-numpy versions of the network and of each trainer, written from the published algorithms."""

import numpy as np


def predict(weights, x, hidden):
    layer = weights[: -hidden - 1].reshape(hidden, -1)
    return np.tanh(x @ layer[:, :-1].T + layer[:, -1]) @ weights[-hidden - 1 : -1] + weights[-1]


def jacobian(weights, x, hidden):
    with_bias = np.column_stack([x, np.ones(len(x))])
    activations = np.tanh(with_bias @ weights[: -hidden - 1].reshape(hidden, -1).T)
    slopes = (1 - activations**2) * weights[-hidden - 1 : -1]
    first_layer = (slopes[:, :, None] * with_bias[:, None, :]).reshape(len(x), -1)
    return np.hstack([first_layer, activations, with_bias[:, -1:]])


def error(weights, x, y, hidden):
    return np.mean((predict(weights, x, hidden) - y) ** 2)


def gradient(weights, x, y, hidden):
    return 2 * jacobian(weights, x, hidden).T @ (predict(weights, x, hidden) - y) / len(y)


def traingdx(w, data, epochs, lr=0.01):
    step, seen = -lr * gradient(w, *data), [w]
    for _ in range(epochs):
        step = 0.9 * step - 0.1 * lr * gradient(w, *data)
        before, after = error(w, *data), error(w + step, *data)
        if after > 1.04 * before:
            lr *= 0.7
            step = -lr * gradient(w, *data)
        else:
            w, lr = w + step, lr * 1.05 if after < before else lr
            seen.append(w)
    return min(seen, key=lambda weights: error(weights, *data))


def trainrp(w, data, epochs):
    size, last, seen = np.full(len(w), 0.07), np.zeros(len(w)), [w]
    for _ in range(epochs):
        g = gradient(w, *data)
        size = np.minimum(size * np.select([g * last > 0, g * last < 0], [1.2, 0.5], 1), 50)
        w, last = w - np.sign(g) * size, g
        seen.append(w)
    return min(seen, key=lambda weights: error(weights, *data))


def trainscg(w, data, epochs):
    """Møller's own steps and symbols."""
    lam, lam_bar, success = 5e-7, 0.0, True
    p = r = -gradient(w, *data)
    for k in range(1, epochs + 1):
        if success:
            sigma = 5e-5 / np.linalg.norm(p)
            delta = p @ (gradient(w + sigma * p, *data) + r) / sigma
        delta += (lam - lam_bar) * (p @ p)
        if delta <= 0:
            lam_bar = 2 * (lam - delta / (p @ p))
            delta, lam = -delta + lam * (p @ p), lam_bar
        mu, length = p @ r, p @ p
        comparison = 2 * delta * (error(w, *data) - error(w + mu / delta * p, *data)) / mu**2
        success, lam_bar = comparison >= 0, 0.0 if comparison >= 0 else lam
        if success:
            w = w + mu / delta * p
            new = -gradient(w, *data)
            p, r = new if k % len(w) == 0 else new + (new @ new - new @ r) / mu * p, new
        if comparison >= 0.75:
            lam /= 4
        if comparison < 0.25:
            lam += delta * (1 - comparison) / length
    return w


def _marquardt_step(w, data, mu, beta=1.0, alpha=0.0):
    x, y, hidden = data
    j, e = jacobian(w, x, hidden), y - predict(w, x, hidden)

    def objective(v):
        return beta * len(y) * error(v, *data) + alpha * v @ v

    while True:
        step = np.linalg.solve(beta * j.T @ j + (alpha + mu) * np.eye(len(w)), beta * j.T @ e - alpha * w)
        if objective(w + step) < objective(w):
            return w + step, mu * 0.1
        mu *= 10


def trainlm(w, data, epochs):
    mu = 1e-3
    for _ in range(epochs):
        w, mu = _marquardt_step(w, data, mu)
    return w


def trainbr(w, data, epochs):
    x, y, hidden = data
    mu, beta, alpha = 0.005, 1.0, 0.01
    for epoch in range(epochs):
        if epoch >= 5:
            curvatures = beta * np.linalg.svd(jacobian(w, x, hidden), compute_uv=False) ** 2
            gamma = np.sum(curvatures / (curvatures + alpha))
            alpha, beta = gamma / (2 * w @ w), (len(y) - gamma) / (2 * len(y) * error(w, *data))
        w, mu = _marquardt_step(w, data, mu, beta, alpha)
    return w


def genetic(draws, data):
    """The winner, and the least error of each generation."""
    population, generations, trace = draws.genes, len(draws.ranks), []
    size, genes = population.shape

    def errors(individuals):
        return np.array([error(individual, *data) for individual in individuals])

    for generation in range(generations):
        ranked = population[np.argsort(errors(population), kind="stable")]
        trace.append(error(ranked[0], *data))
        population = ranked[draws.ranks[generation]]
        for first, second, u in draws.crossovers[generation]:
            pair = [int(first * size), int(second * size)]
            population[pair] = np.array([[u, 1 - u], [1 - u, u]]) @ population[pair]
        for who, which, direction, u in draws.mutations[generation]:
            gene = int(who * size), int(which * genes)
            fraction = (u * (1 - (generation + 1) / generations)) ** 3
            population[gene] += ((1 if direction < 0.5 else -1) - population[gene]) * fraction
        population[errors(population).argmax()] = ranked[0]
    return population[errors(population).argmin()], [*trace, errors(population).min()]
