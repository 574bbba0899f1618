"""Trainers. Each is an entry in `recipe.TRAINERS`, and a file of that name in this folder that defines

train(weights, problem, watch, options) -> (epochs, reason)

which numba can compile. It improves `weights` in place, and asks `verdict` before each epoch.
"""
