"""Whether the tenure model recovers known parameters, and how often its 95% intervals cover the truth."""

import argparse

import numpy as np
import pandas as pd

from tests.tenure.samples import TRUTHS, durations, form_of
from xlmodel.api.tenure import fit_tenure

TABLES = [("dev", 1), ("dev", 12), ("expected_tenure", 1), ("expected_tenure", 12)]


def study(truth, samples, size=6211):
    """For each parameter and a few table entries: the truth, the median estimate, and the coverage.

    A parameter that is given no standard error counts as not covered.
    """
    known = fit_tenure(**truth)
    true = known.parameters()["estimate"].to_dict() | {key: known.table.loc[key[::-1]] for key in TABLES}
    estimates, covered = [], []
    for seed in range(samples):
        result = fit_tenure(durations(truth, size, seed), **form_of(truth))
        found, table = _matched(result.parameters(), known.parameters()), result.table
        spread = 1.96 * found["std_error"].astype(float)
        low, middle, high = (
            np.array(
                [
                    *found["estimate"] + sign * spread.fillna(0),
                    *(table.loc[month, name + end] for name, month in TABLES),
                ]
            )
            for sign, end in ((-1, "_low"), (0, ""), (1, "_high"))
        )
        estimates.append(middle)
        covered.append((low <= list(true.values())) & (list(true.values()) <= high))
    return pd.DataFrame(
        {"truth": true.values(), "median": np.median(estimates, axis=0), "coverage": np.mean(covered, axis=0)},
        index=[" ".join(map(str, key)) for key in true],
    )


def _matched(found, known):
    """Classes have no natural order, so pair them with the true ones by how fast they sign up."""
    found_order, known_order = (
        table["estimate"].xs("acquisition_gamma", level=1).sort_values().index for table in (found, known)
    )
    return found.rename(index=dict(zip(found_order, known_order, strict=True)), level=0).loc[known.index]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=200)
    samples = parser.parse_args().samples
    for name, truth in TRUTHS.items():
        table = study(truth, samples)
        parameters, tables = table["coverage"][: -len(TABLES)], table["coverage"][-len(TABLES) :]
        print(f"\n{name}: parameters {parameters.mean():.1%}, ET and DEV {tables.mean():.1%} ({samples} × 6,211)")
        print(table.round(3).to_string())


if __name__ == "__main__":
    main()
