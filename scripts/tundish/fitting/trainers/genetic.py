"""A genetic search for starting weights, with the three operators and the defaults of the GAOT toolbox."""

from typing import NamedTuple

import numpy as np

from tundish.kernels.jit import call_compiled, in_place
from tundish.kernels.network import Problem, mean_squared_error, padded, weight_count

BEST_PROBABILITY = 0.08  # normGeomSelect
CROSSOVERS = 2  # arithXover, each generation
MUTATIONS = 2  # nonUnifMutation, each generation


class Chances(NamedTuple):
    """All the chance in one search, drawn beforehand so that the compiled part is plain arithmetic."""

    genes: np.ndarray  # individual, gene
    ranks: np.ndarray  # generation, individual: the rank of its parent, 0 the fittest
    crossovers: np.ndarray  # generation, crossover, (one parent, the other, blend), each in 0..1
    mutations: np.ndarray  # generation, mutation, (individual, gene, direction, reach), each in 0..1


def draw(random: np.random.Generator, genes: int, population: int, generations: int) -> Chances:
    chance = BEST_PROBABILITY * (1 - BEST_PROBABILITY) ** np.arange(population)
    return Chances(
        random.uniform(-1, 1, (population, genes)),
        random.choice(population, (generations, population), p=chance / chance.sum()),
        random.random((generations, CROSSOVERS, 3)),
        random.random((generations, MUTATIONS, 4)),
    )


@in_place
def _rank(errors: np.ndarray, order: np.ndarray) -> None:
    """A stable insertion sort, which compiles far faster than argsort."""
    for k in range(len(errors)):
        place = k
        while place > 0 and errors[order[place - 1]] > errors[k]:
            order[place] = order[place - 1]
            place -= 1
        order[place] = k


@in_place
def _inherit(children: np.ndarray, child: int, parents: np.ndarray, parent: int) -> None:
    for gene in range(parents.shape[1]):
        children[child, gene] = parents[parent, gene]


def _evolve(parents: np.ndarray, problem: Problem, draws: Chances, trace: np.ndarray) -> np.ndarray:
    (size, genes), generations = draws.genes.shape, len(draws.ranks)
    children, order = np.empty_like(parents), np.empty(size, np.intp)
    errors, child_errors = np.empty(size), np.empty(size)
    for k in range(size):
        errors[k] = mean_squared_error(parents[k], problem)
    for generation in range(generations + 1):
        _rank(errors, order)
        trace[generation, 0], trace[generation, 1] = errors[order[0]], errors.sum() / size
        if generation == generations:
            break
        for k in range(size):
            parent = order[draws.ranks[generation, k]]
            _inherit(children, k, parents, parent)
            child_errors[k] = errors[parent]
        for event in range(CROSSOVERS):
            chance = draws.crossovers[generation, event]
            a, b, blend = int(chance[0] * size), int(chance[1] * size), chance[2]
            for gene in range(genes):
                shift = (1.0 - blend) * (children[b, gene] - children[a, gene])
                children[a, gene] += shift
                children[b, gene] -= shift
            child_errors[a] = mean_squared_error(children[a], problem)
            child_errors[b] = mean_squared_error(children[b], problem)
        for event in range(MUTATIONS):
            chance = draws.mutations[generation, event]
            k, gene, bound = int(chance[0] * size), int(chance[1] * genes), 1.0 if chance[2] < 0.5 else -1.0
            reach = chance[3] * (1.0 - (generation + 1) / generations)
            children[k, gene] += (bound - children[k, gene]) * reach * reach * reach
            child_errors[k] = mean_squared_error(children[k], problem)
        worst = child_errors.argmax()
        _inherit(children, worst, parents, order[0])
        child_errors[worst] = errors[order[0]]
        parents, children, errors, child_errors = children, parents, child_errors, errors
    return parents[order[0]]


def genetic_start(
    problem: Problem, random: np.random.Generator, population: int, generations: int
) -> tuple[np.ndarray, np.ndarray]:
    """The fittest weights on the training rows, and each generation's best and mean squared error."""
    genes = weight_count(problem.x.shape[1] - 1, problem.hidden)
    draws, trace = draw(random, genes, population, generations), np.empty((generations + 1, 2))
    winner = call_compiled(_evolve, padded(draws.genes, problem.x.dtype), problem, draws, trace)
    return winner[:genes], trace
