"""A portfolio of simulated companies of 3 to 20 years, through `xlmodel batch`. Memory is read from Linux's /proc."""

import argparse
import csv
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from xlmodel.customers.simulate import random_firm, simulate
from xlmodel.inputs.months import month_label


def write_company(folder: Path, seed: int) -> None:
    firm = random_firm(seed)
    run = simulate(firm, seed, ahead=0)
    revenue = 12 * float(run.revenue[-1])
    shares = {"wacc": 0.09, "tax_rate": 0.25, "variable_cost": 0.45, "capex": 0.04, "depreciation": 0.04}
    amounts = {"fixed_cost": 0.15 * revenue, "sac": 5 * firm.arpu, "net_debt": revenue / 2, "non_operating_assets": 0}
    market = {"launch": month_label(firm.launch), "market_size": firm.market_size, "market_growth": firm.market_growth}
    settings = shares | amounts | market | {"shares": revenue / 10, "price": 30}
    folder.mkdir()
    (folder / "assumptions.toml").write_text(
        "".join(f"{key} = {value!r}\n" for key, value in settings.items()), "utf-8"
    )
    with (folder / "filings.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(run.filings())


def usage(process: int) -> dict[int, tuple[float, float]]:
    """CPU seconds and peak megabytes so far, of a process and of its children."""
    found, home = {}, Path("/proc", str(process))
    with suppress(OSError, StopIteration):
        peak = next(line for line in (home / "status").read_text().splitlines() if line.startswith("VmHWM"))
        ticks = (home / "stat").read_text().rpartition(")")[2].split()[11:13]
        found[process] = sum(map(int, ticks)) / 100, int(peak.split()[1]) / 1024
        for task in (home / "task").iterdir():
            for child in (task / "children").read_text().split():
                found |= usage(int(child))
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--companies", type=int, default=100)
    parser.add_argument("--jobs", default="2")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder, output = Path(name), Path(name, "reports")
        for seed in range(arguments.companies):
            write_company(folder / f"firm {seed}", seed)
        command = [sys.executable, "-m", "xlmodel", "batch", name, "-o", str(output), "--jobs", arguments.jobs]
        started, used, rows = time.perf_counter(), dict[int, tuple[float, float]](), {}
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as batch:
            while batch.poll() is None:
                time.sleep(0.5)
                used |= usage(batch.pid)
                done = len(list(output.glob("firm*.xlsx")))
                cpu, memory = (sum(one[column] for one in used.values()) for column in (0, 1))
                rows[-(-5 * done // arguments.companies)] = done, time.perf_counter() - started, cpu, memory
    print(f"{'reports':>8}{'wall s':>9}{'CPU s':>9}{'peak MB, all processes':>25}")
    for done, wall, cpu, memory in list(rows.values())[1:]:
        print(f"{done:>8}{wall:>9.1f}{cpu:>9.1f}{memory:>25.0f}")
    print(f"exit status {batch.returncode}")


if __name__ == "__main__":
    main()
