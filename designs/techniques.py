"""Toy costs whose true means are known, to try each way of reducing variance on."""

import math


def exponential(u, rate=1.0):
    """exp(rate * u). For u uniform from 0 to 1, its mean is (exp(rate) - 1) / rate.

    u: a noise parameter
    rate: how steeply the cost rises with u
    """
    return math.exp(rate * u)


def overflow(load, capacity=4.753424):
    """1 if the load is over the capacity. For a standard normal load, that is once in a million.

    load: a noise parameter
    capacity: in standard deviations above the mean load
    """
    return float(load > capacity)
