"""Simulated annealing for the travelling salesman, compiled by numba."""

import numpy as np
from numba import njit


def anneal(
    rng, instance=0, cities=60, steps=20_000, t0=1.0, cooling=0.95, chain=200, move="two-opt"
):
    """Search for a short tour through random points in the unit square.

    instance: which set of cities
    cities: how many there are
    steps: how many moves are tried
    t0: the first temperature
    cooling: the factor by which the temperature falls after each chain
    chain: the moves tried at each temperature
    move: two-opt (reverse a stretch), insert (move a city) or swap (exchange two cities)
    """
    places = np.random.default_rng(instance).random((cities, 2))
    distance = np.linalg.norm(places[:, None] - places, axis=2)
    step, cost = _search(rng, distance, steps, float(t0), float(cooling), chain, MOVES[move])
    return {"cost": cost[-1], "trace": (step, cost)}


MOVES = {"two-opt": 0, "insert": 1, "swap": 2}


@njit(cache=True)
def _search(rng, distance, steps, temperature, cooling, chain, move):
    """The steps at which the best tour so far became shorter, and its lengths then."""
    n = len(distance)
    tour = np.argsort(rng.random(n))
    length = 0.0
    for i in range(n):
        length += distance[tour[i - 1], tour[i]]
    at, best = [0], [length]
    for step in range(1, steps + 1):
        # Two places, i + 1 < j, that are not neighbours. The first city stays where it is.
        i, j = 1 + int(rng.random() * (n - 3)), 1 + int(rng.random() * (n - 2))
        i, j = (i, j + 1) if j > i else (j, i + 2)
        a, b, c = tour[i - 1], tour[i], tour[i + 1]
        d, e, f = tour[j - 1], tour[j], tour[(j + 1) % n]
        change = distance[b, f] - distance[a, b] - distance[e, f]
        if move == 0:
            change += distance[a, e]
        elif move == 1:
            change += distance[a, c] + distance[e, b] - distance[b, c]
        else:
            change += distance[a, e] + distance[e, c] + distance[d, b]
            change -= distance[b, c] + distance[d, e]
        if change < temperature * rng.standard_exponential():
            _apply(tour, i, j, move)
            length += change
            if length < best[-1] - 1e-9:
                at.append(step)
                best.append(length)
        if step % chain == 0:
            temperature *= cooling
    at.append(steps)
    best.append(best[-1])
    return np.array(at), np.array(best)


@njit(cache=True)
def _apply(tour, i, j, move):
    if move == 0:
        while i < j:
            tour[i], tour[j] = tour[j], tour[i]
            i, j = i + 1, j - 1
    elif move == 1:
        for k in range(i, j):
            tour[k], tour[k + 1] = tour[k + 1], tour[k]
    else:
        tour[i], tour[j] = tour[j], tour[i]
