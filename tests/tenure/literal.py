"""Schweidel, Fader and Bradlow's equations as printed, one record at a time, sharing no code with the package."""

import numpy as np

MONTHS = np.arange(0.0, 300_001)


def cumulative_hazard(baseline, t, gamma, alpha, theta=None):
    """Minus the log of the survival functions in equations 15–17."""
    if baseline == "weibull":
        return gamma * t**alpha
    if baseline == "log-logistic":
        return np.log1p((gamma * t) ** alpha)
    return gamma / theta * np.expm1(np.minimum(theta * t**alpha, 600))


class Process:
    """Equations 1–3 and 5. `effect(months)` is β·X. `mass` and `phi` are indexed by duration, from 1."""

    def __init__(self, baseline, shapes, effect=lambda months: 0 * months, months=MONTHS):
        steps = np.diff(cumulative_hazard(baseline, months, *shapes)) * np.exp(effect(months[1:]))
        self.survival = np.exp(-np.concatenate([[0], np.cumsum(steps)]))
        self.mass = np.concatenate([[0], -np.diff(self.survival)])
        self.phi_at_infinity = -(self.mass**2).sum()
        self.phi = self.mass + self.phi_at_infinity
        terms = np.cumsum((self.mass * self.phi)[::-1])[::-1]
        self.mixed_above = terms[1:] + self.survival[-1] * self.phi_at_infinity


def chance(z, omega, acquisition, retention, wait, started, active, ended):
    """Equations 8–12."""
    if not started:
        return 1 - z + z * acquisition.survival[wait]
    signing, link = z * acquisition.mass[wait], omega * acquisition.phi[wait]
    if ended:
        return signing * retention.mass[active] * (1 + link * retention.phi[active])
    return signing * (retention.survival[active] + link * retention.mixed_above[active])


def classes_of(settings, months=MONTHS):
    """Each class's (share, z, ω, acquisition, retention), from typed-in settings."""

    def process(name, number, promotion_months):
        def own(key):
            return np.atleast_1d(settings.get(f"{name}_{key}", [0] * 6))[number]

        baseline = settings.get(f"{name}_baseline") or settings["baseline"]
        shapes = [own(key) for key in ("gamma", "alpha", "theta")]
        return Process(baseline, shapes, lambda t: own("promotion") * (t <= promotion_months), months)

    return [
        (
            share,
            np.atleast_1d(settings["acquisition_z"])[number],
            np.atleast_1d(settings.get("omega", [0] * 6))[number],
            process("acquisition", number, settings.get("acquisition_promotion_months", 0)),
            process("retention", number, settings.get("promotion_months", 0)),
        )
        for number, share in enumerate(settings.get("class_share", [1.0]))
    ]


def mixture_chance(classes, *record):
    """Equation 13."""
    return sum(share * chance(*own, *record) for share, *own in classes)


def log_likelihood(settings, records):
    classes = classes_of(settings)
    rows = records[["months_to_start", "started", "months_active", "ended"]].to_numpy(dtype=int)
    return sum(np.log(mixture_chance(classes, *row)) for row in rows)
