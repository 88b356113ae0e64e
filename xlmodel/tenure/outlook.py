"""What a model expects of a new prospect, by month of sign-up, before any money is attached. No campaign is running."""

from dataclasses import dataclass

import numpy as np

from xlmodel.inputs.arrays import Floats
from xlmodel.inputs.lean import lean
from xlmodel.inputs.tenure_settings import TABLE_MONTHS
from xlmodel.tenure.chances import chances_of
from xlmodel.tenure.model import Model
from xlmodel.tenure.month_grid import month_grid

# Both axes of the tables: TABLE_MONTHS single months, then nodes that each stand for many.
GRID = month_grid(TABLE_MONTHS)
SIGNUP_MONTHS = GRID.elapsed + 1


@dataclass(frozen=True, eq=False)
class Outlook:
    """Arrays run over SIGNUP_MONTHS. All but the first two are given a sign-up in that month."""

    signup: Floats  # The chance of signing up in the month. Where leaving is modelled alone, all do so in month 1.
    waiting: Floats  # The chance of not having signed up before it.
    ever: float
    classes: Floats  # [class, sign-up]: class membership, updated by the month of sign-up.
    retained: Floats  # [sign-up, GRID.elapsed]: the chance of staying more than that many months.
    expected_tenure: Floats  # Equation 18: the months after the first. It may be infinite.

    @property
    def tenure_10_years(self) -> Floats:
        """Expected tenure if nobody stayed past TABLE_MONTHS."""
        return self.retained[:, 1:TABLE_MONTHS].sum(axis=1)


@lean()
def outlook_of(model: Model, mix: Floats) -> Outlook:
    """`mix` is the share of prospects with each profile of the covariate columns."""
    chances, nodes = chances_of(model, TABLE_MONTHS, campaigns=False), len(GRID.elapsed)
    profiles = np.flatnonzero(mix)
    first, second = chances.design.acquisition.path(profiles), chances.design.retention.path(profiles)
    signing = chances.signing[:, first, :nodes] * mix[profiles, None]
    by_class = signing[: model.form.classes].sum(axis=1)
    signup = by_class.sum(axis=0)
    given_signup = signing / signup
    tenure = np.tensordot(given_signup, chances.months_ahead(0)[:, second, 0], axes=((0, 1), (0, 1)))
    return Outlook(
        signup=signup if model.form.acquisition else 1.0 * (SIGNUP_MONTHS == 1),
        waiting=mix[profiles] @ chances.waiting[first, :nodes],
        ever=float(1 - mix[profiles] @ chances.never[first]),
        classes=by_class / signup,
        retained=np.tensordot(given_signup, chances.staying[:, second, :nodes], axes=((0, 1), (0, 1))).clip(0, 1),
        expected_tenure=np.full(nodes, np.inf) if chances.endless[second].any() else tenure,
    )
