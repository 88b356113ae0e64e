"""A model from typed-in parameters."""

import math
from collections.abc import Iterator

from xlmodel.inputs.problems import InputError, Problem, refusal
from xlmodel.inputs.tenure_options import Options
from xlmodel.inputs.tenure_settings import MOST_CLASSES, TABLE_MONTHS
from xlmodel.tenure.baselines import BASELINES, Baseline
from xlmodel.tenure.covariates import promotion_only
from xlmodel.tenure.model import Design, Form, Model
from xlmodel.tenure.month_grid import month_grid
from xlmodel.tenure.published import column_names, model_from

_MOST_THETA_PER_GAMMA = 1e6
# By the last word of a parameter's key.
_RANGES = {
    "share": (1e-9, 1.0),
    "z": (1e-9, 1.0),
    "gamma": (1e-30, 1e6),
    "alpha": (0.05, 20.0),
    "theta": (-1e3, 1e3),
    "promotion": (-10.0, 10.0),
    "omega": (-math.inf, math.inf),
}


def typed_model(options: Options, months: int) -> Model:
    """`months` is the longest history that it must evaluate. Raises `InputError` with all that is missing or wrong."""
    typed = options.typed
    if options.columns or options.has_campaigns:
        message = "Typed-in parameters have no effects for campaigns or columns."
        raise refusal("typed-in parameters", message, "Clear those settings, or clear the parameters to fit them.")
    has_acquisition = any(key.startswith("acquisition") or key == "omega" for key in typed)
    form = Form(
        _baseline(options, "acquisition") if has_acquisition else None,
        _baseline(options, "retention"),
        len(typed.get("class_share", [1])),
        any(typed.get("omega", [0])),
    )
    design = Design(
        promotion_only(options.acquisition.promotion_months),
        promotion_only(options.retention.promotion_months),
        month_grid(max(months + 2, 5 * TABLE_MONTHS)),
    )
    if problems := [*_faults(form, design, options)]:
        raise InputError(problems)
    return model_from(form, design, typed)


def _baseline(options: Options, process: str) -> Baseline:
    name = options.settings[f"{process}_baseline"] or options.settings["baseline"]
    if name is None:
        remedy = f"Set baseline to one of {', '.join(BASELINES)}."
        raise refusal("baseline", "Typed-in parameters mean nothing without their baseline.", remedy)
    return BASELINES[name]


def _faults(form: Form, design: Design, options: Options) -> Iterator[Problem]:
    typed, keys = options.typed, [key for key, _ in column_names(form, design)]
    optional = ("class_share", "omega", *(() if form.acquisition else ("acquisition_z",)))
    for key in keys:
        if key not in typed and key not in optional:
            yield Problem(key, "This parameter is missing.", "Type it in, or clear the others to fit the records.")
    for key, values in typed.items():
        low, high = _RANGES[key.rpartition("_")[2]]
        if key not in keys:
            remedy = "Clear it, or set the baseline or the months of promotion that it belongs to."
            yield Problem(key, "This model has no such parameter.", remedy)
        elif len(values) != form.classes:
            message = f"There are {len(values)} values here and {form.classes} in class_share."
            yield Problem(key, message, "Give one for each group, with a point as the decimal mark.")
        elif not all(low <= value <= high for value in values):
            yield Problem(key, "This is out of range.", f"Give values from {low:g} to {high:g}.")
    for process in ("acquisition", "retention"):
        pairs = zip(typed.get(f"{process}_theta", ()), typed.get(f"{process}_gamma", ()), strict=False)
        if any(abs(theta) > _MOST_THETA_PER_GAMMA * gamma for theta, gamma in pairs):
            yield Problem(f"{process}_theta", "This is out of range.", "Keep it within a million times gamma.")
    if form.classes > MOST_CLASSES or abs(sum(typed.get("class_share", [1])) - 1) > 0.011:
        yield Problem("class_share", f"There can be {MOST_CLASSES} shares, adding up to 1.", "Correct them.")
