"""Model 1 of Schweidel, Fader and Bradlow, fitted as a careful analyst would: record by record, under SciPy."""

import numpy as np
from scipy.optimize import minimize

from tests.tenure import literal


def per_record(x, wait, started, active, ended):
    """Equations 1–12 for Model 1, vectorised over the records, with infinite sums cut at 600 months."""
    z, omega, shapes, months = 1 / (1 + np.exp(-x[0])), 50 * x[1], np.exp(x[2:6]), np.arange(1, 601)

    def waiting(t):
        return 1 / (1 + (shapes[0] * t) ** shapes[1])

    def staying(t):
        offer = literal.cumulative_hazard("log-logistic", np.minimum(t, 2), *shapes[2:])
        return np.exp(-literal.cumulative_hazard("log-logistic", t, *shapes[2:]) - np.expm1(x[6]) * offer)

    def mass(survival, t):
        return survival(np.maximum(t - 1, 0)) - survival(t)

    signing, leaving, lifetimes = mass(waiting, wait), mass(staying, active), mass(staying, months)
    link, mean_mass = omega * (signing - (mass(waiting, months) ** 2).sum()), (lifetimes**2).sum()
    chance = np.where(started, z * signing * leaving * (1 + link * (leaving - mean_mass)), 1 - z + z * waiting(wait))
    still = started & ~ended
    later = (months > active[still, None]) * lifetimes * (1 + link[still, None] * (lifetimes - mean_mass))
    chance[still] = z * signing[still] * (later.sum(axis=1) + staying(600) * (1 - link[still] * mean_mass))
    return chance


def looked_up(x, wait, started, active, ended):
    """The same, after a first round of tuning: each curve is tabulated once, and the records look it up."""
    z, omega, shapes, months = 1 / (1 + np.exp(-x[0])), 50 * x[1], np.exp(x[2:6]), np.arange(601.0)
    first = literal.Process("log-logistic", shapes[:2], months=months)
    second = literal.Process("log-logistic", shapes[2:], lambda t: x[6] * (t <= 2), months)
    link = omega * first.phi[wait]
    left = second.mass[active] * (1 + link * second.phi[active])
    stayed = second.survival[active] + link * second.mixed_above[active]
    return np.where(started, z * first.mass[wait] * np.where(ended, left, stayed), 1 - z + z * first.survival[wait])


def plain_fit(chances, records):
    """By SciPy's BFGS with finite differences, from one cold start."""
    wait, started, active, ended = (records[name].to_numpy() for name in records.columns[:4])

    def cost(x):
        return -np.log(np.maximum(chances(x, wait, started == 1, active, ended == 1), 1e-300)).sum()

    return -minimize(cost, [0, 0, -2, 0, -2, 0, 0], method="BFGS").fun
