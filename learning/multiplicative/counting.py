"""Exact binomial coefficients, also of a million bits."""

import math
from functools import lru_cache

import numpy as np


@lru_cache(4096)
def binomial(n: int, k: int) -> int:
    """`math.comb`, which at n = 10^6 would take seconds, as a product of prime powers."""
    if min(k, n - k) < 1000:
        return math.comb(n, k)
    sieve = np.ones(n + 1, bool)
    for factor in range(2, math.isqrt(n) + 1):
        sieve[factor * factor :: factor] = False
    primes = np.flatnonzero(sieve)[2:]
    exponents, left = np.zeros_like(primes), np.array([[n], [k], [n - k]])
    while (left := left // primes).any():  # Legendre's formula, for each of the three factorials
        exponents += left[0] - left[1] - left[2]
    return product((primes**exponents).tolist())


def product(factors: list[int]) -> int:
    """By halves, since multiplying numbers of like size is far quicker."""
    if len(factors) <= 16:
        return math.prod(factors)
    return product(factors[::2]) * product(factors[1::2])
