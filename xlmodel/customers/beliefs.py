"""What the default estimator expects of any subscription business before it has seen the filings.

These are all of its tuning constants. They are the same for every firm.
"""

import math
from dataclasses import dataclass

import numpy as np

from xlmodel.customers.sketch import Sketch
from xlmodel.customers.structure import LOG_REACH, LOG_SHAPE, SPREAD, WINBACK, Structure
from xlmodel.inputs.arrays import Floats

# Each pair is a centre and a standard deviation.
REACH = (0.55, 0.2)
ACQUISITION_SPREAD = (0.7, 0.4)
ACQUISITION_SHAPE = (1.8, 0.25)
RETENTION_SPREAD = (0.4, 0.15)
RETENTION_SHAPE = (1.2, 0.15)
WINBACK_SD = 0.3
# At this monthly churn, half of all leavers are expected to be only taking a break.
HALF_ON_A_BREAK = 0.025
# Standard deviations of a log hazard: from a season, and from one standard deviation of a driver.
SEASON_SD = 0.15
DRIVER_SD = 0.1

# First guesses for acquisition and retention, which each firm's own history then revises: the standard deviation of
# one quarter's noise and of the drifting level, both relative, and the months in which that level halves.
NOISE = (0.04, 0.04)
DRIFT = (0.15, 0.15)
DRIFT_HALF_LIFE = (12, 24)
# The first guess for the relative error in the best-observed quarter of a cohort table.
COHORT_NOISE = 0.05
# The standard deviation of the log of each of those guesses.
GUESS_SD = 1.0
# How closely, relatively, the model should meet the first and the last customer count.
START_SD, END_SD = 0.02, 0.005


@dataclass(frozen=True)
class Priors:
    """One entry for each parameter. `sd` is infinite where there is no prior, and 1 for the drift's coefficients."""

    mean: Floats
    sd: Floats


def no_priors(structure: Structure) -> Priors:
    return Priors(np.zeros(structure.size), np.full(structure.size, np.inf))


def priors_for(structure: Structure, sketch: Sketch) -> Priors:
    priors = no_priors(structure)

    def believe(place: int | slice, mean: float, sd: float) -> None:
        priors.mean[place], priors.sd[place] = mean, sd

    # The further adds have fallen from their peak, the less the stated size of the market says about the future.
    yearly = sketch.yearly_adds
    fall = yearly.max() / yearly[-1] if len(yearly) else 1
    believe(LOG_REACH, math.log(REACH[0]), REACH[1] * fall)
    believe(WINBACK, 1 / (1 + (HALF_ON_A_BREAK / sketch.churn) ** 3), WINBACK_SD)
    for process, spread, shape in (
        (structure.acquisition, ACQUISITION_SPREAD, ACQUISITION_SHAPE),
        (structure.retention, RETENTION_SPREAD, RETENTION_SHAPE),
    ):
        believe(process.offset + SPREAD, *spread)
        believe(process.offset + LOG_SHAPE, math.log(shape[0]), shape[1])
        believe(process.seasons, 0, SEASON_SD)
        believe(process.drivers, 0, DRIVER_SD)
        believe(process.drift, 0, 1)
    return priors
