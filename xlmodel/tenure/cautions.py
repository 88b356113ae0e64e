"""What to distrust in a tenure fit, in an analyst's words. None depends on the margin or the discount rate."""

import math
from collections.abc import Iterator

from xlmodel.inputs.problems import listing
from xlmodel.inputs.tenure_settings import TABLE_MONTHS
from xlmodel.tenure.fit import TenureFit
from xlmodel.tenure.outlook import SIGNUP_MONTHS
from xlmodel.tenure.published import NOT_DETERMINED, ON_A_BOUNDARY
from xlmodel.tenure.worth import new_customer

# Kass and Raftery (1995) call a lead of 6 in BIC strong.
CLOSE_BIC = 6
FEW_LEAVERS = 50


def cautions(fit: TenureFit) -> tuple[str, ...]:
    reading = fit.records.warnings if fit.records else ()
    return (*_scope(fit), *_extrapolation(fit), *_estimates(fit), *_rivals(fit), *_misfit(fit), *reading)


def _scope(fit: TenureFit) -> Iterator[str]:
    if fit.options.typed:
        yield "The parameters were typed in, not fitted, so there are no intervals."
    if fit.model.form.acquisition is None:
        why = (
            "The records hold no prospects who have yet to sign up"
            if fit.records
            else "No sign-up parameters are given"
        )
        yield (
            f"{why}, so retention is modelled alone. Tenure is then the same for every month of sign-up, and nothing "
            "is said of what a prospect is worth."
        )


def _extrapolation(fit: TenureFit) -> Iterator[str]:
    outlook = fit.outlook
    tenure, bounded = (new_customer(outlook, months) for months in (outlook.expected_tenure, outlook.tenure_10_years))
    if math.isinf(tenure):
        yield (
            "Expected tenure is infinite: in this model, some long-standing customers all but stop leaving. "
            f"Over the first {TABLE_MONTHS // 12} years it is {bounded:.1f} months. Discounted values are finite."
        )
    if fit.records is None:
        return
    cells = fit.records.sample.cells
    longest = int(cells.active.max())
    if longest < TABLE_MONTHS and math.isfinite(tenure):
        seen = new_customer(outlook, outlook.retained[:, 1 : longest + 1].sum(axis=1))
        if seen < 0.75 * tenure:
            yield (
                f"No customer was watched for more than {longest} months. {1 - seen / tenure:.0%} of expected tenure "
                "lies beyond that, and rests on the shape of the model alone."
            )
    waited = int(cells.wait.max())
    later = new_customer(outlook, (waited < SIGNUP_MONTHS).astype(float))
    if fit.model.form.acquisition and later > 0.1:
        yield (
            f"No prospect was watched for more than {waited} months. {later:.0%} of eventual sign-ups are expected "
            "after that, so the share who will ever sign up is an extrapolation."
        )


def _estimates(fit: TenureFit) -> Iterator[str]:
    if fit.records is None or fit.options.typed:
        return
    cells = fit.records.sample.cells
    if (leavers := int(cells.count @ cells.ended)) < FEW_LEAVERS:
        yield f"Only {leavers} customers have left, which is too few to trust the tenures or their intervals."
    if not fit.ranking[0].converged:
        yield "The search for the best fit was still creeping upward when it stopped. Estimates may be a little off."
    for note, meaning in (
        (NOT_DETERMINED, "The records do not determine"),
        (ON_A_BOUNDARY, "Intervals are only rough, because the fit pushed these to their limits:"),
    ):
        keys = [
            one.key + f" in class {one.group}" * (fit.model.form.classes > 1 and one.key != "acquisition_z")
            for one in fit.parameters(fit.model)
            if one.note == note
        ]
        if keys:
            yield f"{meaning} {listing(dict.fromkeys(keys))}."


def _rivals(fit: TenureFit) -> Iterator[str]:
    close = [
        new_customer(outlook, outlook.tenure_10_years)
        for fitted, outlook in zip(fit.ranking, fit.ranked_outlooks, strict=True)
        if fitted.bic < fit.ranking[0].bic + CLOSE_BIC
    ]
    if close and max(close) > 1.1 * min(close):
        yield (
            f"{len(close)} models fit about equally well, and put a new customer's tenure over the first "
            f"{TABLE_MONTHS // 12} years anywhere from {min(close):.1f} to {max(close):.1f} months. "
            "The intervals leave this doubt out."
        )


def _misfit(fit: TenureFit) -> Iterator[str]:
    if fit.goodness is None:
        return
    for events, hazards in (("sign-ups", fit.goodness.acquisition), ("cancellations", fit.goodness.retention)):
        if hazards and hazards.misplaced > 0.05:
            yield (
                f"The model misses the timing of {events} by more than chance would, most of all in month "
                f"{hazards.worst_month}. Look at the hazard chart for an offer, a renewal date or a contract's end."
            )
