"""How long the tenure model takes: the 18 models, one model against a plain implementation, and a very large file."""

import argparse
import multiprocessing
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import minimize

from tests.tenure import literal
from tests.tenure.samples import AS_OF, MODEL_1, dated, durations, form_of, options_of
from xlmodel.api.tenure import fit_tenure
from xlmodel.inputs.records import read_records
from xlmodel.tenure.fit import fit_records


def timed(job):
    start = time.process_time()
    return job(), time.process_time() - start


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


def one_model(size):
    records, options = durations(size=size), options_of(**form_of(MODEL_1))
    jobs = {
        "ours, reading included": lambda: (
            fit_records(read_records(records, options), options).ranking[0].log_likelihood
        ),
        "per record": lambda: plain_fit(per_record, records),
        "per record, curves looked up": lambda: plain_fit(looked_up, records),
    }
    runs = {name: min((timed(job) for _ in range(3)), key=lambda run: run[1]) for name, job in jobs.items()}
    ours = runs["ours, reading included"][1]
    print(f"One model, {size:,} records")
    for name, (height, seconds) in runs.items():
        print(f"  {name:30} {seconds * 1e3:8.1f} ms {seconds / ours:6.1f} times   log likelihood {height:.2f}")


def write_large(path, size, timestamps):
    for part, first in enumerate(range(0, size, 500_000)):
        frame = dated(durations(size=min(500_000, size - first), seed=part), seed=part)
        frame["customer_id"] = f"{part}-" + frame["customer_id"]
        if timestamps:
            clock = pd.Series(pd.date_range("2000-01-01", periods=86_400, freq="s").strftime("T%H:%M:%SZ"))
            times = clock.sample(len(frame), replace=True, random_state=part, ignore_index=True)
            frame[frame.columns[1:]] = frame[frame.columns[1:]].apply(
                lambda day, at=times: (day + at).where(day != "", "")
            )
        frame.to_csv(path, mode="a", header=not first, index=False)


def measure_large(path):
    import resource  # Not on Windows, where only this part is lost.

    options = options_of(as_of=AS_OF, promotion_months=2)
    records, reading = timed(lambda: read_records(path, options))
    fit, fitting = timed(lambda: fit_records(records, options))
    return reading, fitting, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6, str(fit.model.form)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="*", default=[10_000, 1_000_000, 10_000_000])
    parser.add_argument("--timestamps", action="store_true", help="give each date a time of day")
    parser.add_argument("--data", type=Path, help="the folder that holds records/first_marriages.csv")
    arguments = parser.parse_args()

    records = durations()
    _, seconds = timed(lambda: fit_tenure(records, promotion_months=2).to_dict())
    print(f"18 models with standard errors, tables and checks, 6,211 records: {seconds:.2f} s")
    if arguments.data:
        result, seconds = timed(lambda: fit_tenure(arguments.data / "records" / "first_marriages.csv").to_dict())
        print(f"The same for 7,618 first marriages: {seconds:.2f} s; chosen: {result['chosen']}")
    for size in (6211, 62_110):
        one_model(size)

    print(f"{'CSV rows':>12} {'MB':>6} {'read s':>7} {'18 fits s':>10} {'peak GB':>8}  chosen")
    for size in arguments.rows:
        with tempfile.TemporaryDirectory() as folder:
            path, results = Path(folder) / "records.csv", []
            # Each in a new process, so that the peak memory is the measured job's own.
            for job in ((write_large, path, size, arguments.timestamps), (measure_large, path)):
                with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                    results.append(pool.submit(*job).result())
            reading, fitting, peak, chosen = results[1]
            print(
                f"{size:>12,} {path.stat().st_size / 1e6:>6.0f} {reading:>7.2f} {fitting:>10.2f} {peak:>8.2f}  {chosen}"
            )


if __name__ == "__main__":
    main()
