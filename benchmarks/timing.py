"""Wall time, CPU time and peak memory, of a call or of a command. Memory is read as Linux and macOS give it."""

import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from statistics import median
from typing import TypeVar

Result = TypeVar("Result")
_BYTES_PER_UNIT = 1 if sys.platform == "darwin" else 1024


@dataclass(frozen=True)
class Timing:
    """Seconds, and the most megabytes that the process has held so far."""

    wall: float
    cpu: float
    peak: float

    def __add__(self, other: "Timing") -> "Timing":
        return Timing(self.wall + other.wall, self.cpu + other.cpu, max(self.peak, other.peak))


def timed(job: Callable[[], Result], repeats: int = 1) -> tuple[Result, Timing]:
    """The last result, and the median times."""
    walls, cpus = [], []
    for _ in range(repeats):
        wall, cpu = time.perf_counter(), _cpu()
        result = job()
        walls.append(time.perf_counter() - wall)
        cpus.append(_cpu() - cpu)
    return result, Timing(median(walls), median(cpus), _peak(resource.getrusage(resource.RUSAGE_SELF)))


def timed_command(*arguments: object) -> Timing:
    """Of `xlmodel` with these arguments. CPU time covers any workers, and the peak is that of the largest process.

    A child's peak starts at its parent's, so call this from a process that has imported nothing large.
    """
    command, started = [sys.executable, "-m", "xlmodel", *map(str, arguments)], time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        errors = process.stderr.read() if process.stderr else b""
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{' '.join(command)} failed: {errors.decode(errors='replace')}")
    return Timing(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, _peak(usage))


def _cpu() -> float:
    """Of this process, and of its children that have ended."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def _peak(usage: resource.struct_rusage) -> float:
    return usage.ru_maxrss * _BYTES_PER_UNIT / 1e6
