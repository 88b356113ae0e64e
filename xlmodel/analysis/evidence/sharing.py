"""Independent steps of a long job, shared among the cores where that repays starting the processes."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from xlmodel.inputs.lean import lean

Result = TypeVar("Result")
# Given the steps of a long job, it yields them and shows how far the job has come.
Progress = Callable[[Sequence[int]], Iterable[int]]
# A worker takes a second or two to start and import.
_TRIAL_SECONDS, _SECONDS_WORTH_SHARING = 1.0, 5.0


def run_steps(steps: Sequence[Callable[[], Result]], progress: Progress, parallel: bool) -> list[Result]:
    """Their results in order, which are the same wherever each ran."""
    return [result for _, result in zip(progress(range(len(steps))), _results(steps, parallel), strict=True)]


def _results(steps: Sequence[Callable[[], Result]], parallel: bool) -> Iterator[Result]:
    started = time.perf_counter()
    for done, step in enumerate(steps):
        spent = time.perf_counter() - started
        if parallel and spent > _TRIAL_SECONDS and spent * (len(steps) - done) > _SECONDS_WORTH_SHARING * done:
            from joblib import Parallel, delayed

            workers = Parallel(-1, return_as="generator", max_nbytes=None)
            yield from workers(delayed(_run)(later) for later in steps[done:])
            return
        yield _run(step)


def _run(step: Callable[[], Result]) -> Result:
    with lean():
        return step()
