"""The trainers that the workflow uses against their peers: the same work, on one core, in the same run.

Our times include all that a fit does in Python. The peers' leave out compilation and data layout.
"""

import time
from functools import partial
from itertools import product

import numpy as np

import oracle
from benchmarks import peers
from benchmarks.verdicts import Figure
from shipped import ladle_dataset, pellet_dataset
from tundish.fitting.trainers.fit import fit_weights, nguyen_widrow
from tundish.fitting.trainers.recipe import Recipe
from tundish.kernels.jit import call_compiled
from tundish.kernels.network import aligned_zeros, weight_count
from tundish.kernels.vectors import LANES, REGISTER_BITS, TILE, fma, load_strip, register_lanes, store
from tundish.model.scaling import fit_encoding, fit_output

EPOCHS = 10_000
JAX_FORMS = list(product((True, False), (8, 16, 32, 128)))  # gradient by hand or automatic; folds at once


def fastest(*works, repeats=3):
    """The least CPU time of each, taking turns so that all meet the same machine, and their results."""
    results, seconds = [work() for work in works], np.empty((repeats, len(works)))
    for repeat, (k, work) in product(range(repeats), enumerate(works)):
        start = time.process_time()
        work()
        seconds[repeat, k] = time.process_time() - start
    return seconds.min(axis=0), results


def _multiply_adds(values, rounds):
    a, b = load_strip(values, 0), load_strip(values, TILE)
    for _ in range(rounds):
        a, b = fma(a, 0.999, 0.001), fma(b, 0.999, 0.001)
    store(values, 0, a + b)
    return 2 * 2 * rounds * TILE // LANES * register_lanes(values)


def peak_flops(dtype):
    """Nothing but multiply-adds, in ten registers."""
    (seconds,), (flops,) = fastest(
        partial(call_compiled, _multiply_adds, aligned_zeros((2 * TILE,), dtype), 10**7)
    )
    return flops / seconds


def _scaled(x, y, input_range, target_range):
    return fit_encoding(x, [0] * x.shape[1], input_range)(x), fit_output(y, target_range).scaled(y)


def _traingdx_seconds(xs, ys, hidden, form, epochs):
    """Ours and JAX's for an epoch of one fold, in each side's quickest batch of folds. They take turns."""
    random, chunk = np.random.default_rng(hidden), max(form[1], 16)
    starts = np.array([nguyen_widrow(random, xs.shape[2], hidden, (0.1, 0.9)) for _ in xs])
    recipe = Recipe("traingdx", hidden, {"epochs": epochs}, precision="float32")
    batches = [
        (starts[k : k + chunk], xs[k : k + chunk], ys[k : k + chunk]) for k in range(0, len(xs), chunk)
    ]
    train = peers.jax_traingdx(epochs, *form).lower(*peers.jax_arguments(*batches[0], hidden)).compile()
    fit_weights(xs[0], ys[0], recipe, random)
    seconds, fits, their_errors = [], [], []
    for batch in batches:
        arguments, start = peers.jax_arguments(*batch, hidden), time.process_time()
        fits += [fit_weights(x, y, recipe, random, weights) for weights, x, y in zip(*batch, strict=True)]
        middle = time.process_time()
        their_errors += train(*arguments).tolist()
        ours = (middle - start) / sum(fit.epochs for fit in fits[-chunk:])  # no credit for stopping early
        seconds.append((ours, (time.process_time() - middle) / (epochs * chunk)))
    errors = [oracle.error(fit.weights, x, y, hidden) for fit, x, y in zip(fits, xs, ys, strict=True)]
    assert abs(np.log(np.median(errors) / np.median(their_errors))) < 0.2, "the two sides trained differently"
    return np.min(seconds, axis=0)


def traingdx_figures():
    data = ladle_dataset()
    x, y = data.x, data.response("tensile_stress")
    folds = [_scaled(np.delete(x, k, 0), np.delete(y, k), (0.1, 0.9), (-1, 1)) for k in range(32, 160)]
    xs, ys = (np.array(part) for part in zip(*folds, strict=True))
    best = min(JAX_FORMS, key=lambda form: _traingdx_seconds(xs, ys, 10, form, 1000)[1])
    seconds = {hidden: _traingdx_seconds(xs, ys, hidden, best, EPOCHS) for hidden in range(1, 21)}

    (ours, theirs), least = seconds[10], 4 if REGISTER_BITS == 512 else 3.7
    flops = 159 * 10 * (4 * 11 + 14 + 7)  # per row and node: both passes, tanh, the output layer
    share = flops / ours / peak_flops("float32")
    detail = f"{ours * 1e6:.2f} against {theirs * 1e6:.2f} µs an epoch; {share:.0%} of peak"
    yield Figure("traingdx 10-10-1, speed over JAX", theirs / ours, least=least, detail=detail)
    ours, theirs = sum(seconds.values())
    detail = f"{ours * 1e6:.1f} against {theirs * 1e6:.1f} µs for an epoch of each size"
    yield Figure("traingdx 1 to 20 nodes, speed over JAX", theirs / ours, least=3, detail=detail)


def _marquardt_figure(name, ours, theirs, least, rows, size, cubes):
    share = (rows * size**2 + cubes * size**3 / 3) / ours / peak_flops("float64")
    detail = f"{ours * 1e6:.0f} against {theirs * 1e6:.0f} µs an iteration; {share:.0%} of peak"
    return Figure(name, theirs / ours, least=least, detail=detail)


def marquardt_figures():
    random, pellet = np.random.default_rng(0), pellet_dataset()
    train = np.array(pellet.marks["table4_test"]) == "0"
    x, y = _scaled(pellet.x[train], pellet.y[train, 0], (0, 1), (0, 1))
    start, recipe = nguyen_widrow(random, 4, 10, (0, 1)), Recipe("trainlm", 10, {"epochs": 300})
    scipys = (partial(peers.scipy_trainlm, start, x, y, 10, 300, method) for method in ("lm", "trf"))
    seconds, iterations = fastest(lambda: fit_weights(x, y, recipe, random, start).epochs, *scipys, repeats=7)
    ours, *theirs = seconds / iterations
    yield _marquardt_figure(
        "trainlm 4-10-1, speed over scipy", ours, min(theirs), 5, 100, weight_count(4, 10), 2
    )

    ladle = ladle_dataset()
    x, y = _scaled(ladle.x, ladle.response("tensile_stress"), (-1, 1), (-1, 1))
    start, recipe = nguyen_widrow(random, 10, 8, (-1, 1)), Recipe("trainbr", 8, {"epochs": 100})
    seconds, (fit, their_error) = fastest(
        lambda: fit_weights(x, y, recipe, random, start),
        partial(peers.numpy_trainbr, start, x, y, 8, 100),
        repeats=15,
    )
    assert fit.epochs == 100 and np.isclose(oracle.error(fit.weights, x, y, 8), their_error, rtol=0.05)
    yield _marquardt_figure(
        "trainbr 10-8-1, speed over numpy", *seconds / 100, 3, 160, weight_count(10, 8), 4
    )


def figures(arguments):
    yield from marquardt_figures()
    yield from traingdx_figures()
