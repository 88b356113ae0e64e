"""Bad input, reported all at once, each fault with its place and a remedy."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Problem:
    """One fault. `place` is a cell, row or setting; `message` and `remedy` are whole sentences."""

    place: str
    message: str
    remedy: str

    def __str__(self) -> str:
        return f"{self.place}: {self.message} {self.remedy}"


class InputError(ValueError):
    """The input cannot be used. `problems` holds every fault that was found."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = tuple(problems)
        super().__init__(self.problems)

    def __str__(self) -> str:
        return "\n".join(str(problem) for problem in self.problems)


def refusal(place: str, message: str, remedy: str) -> InputError:
    """The error for a single fault that stops all further reading."""
    return InputError([Problem(place, message, remedy)])
