"""Bad input, reported all at once, each fault with its place and a remedy."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

Value = TypeVar("Value")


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


@contextmanager
def reporting(problems: list[Problem], places: Mapping[str, str]) -> Iterator[None]:
    """Raise these problems together with any found inside, each at the cell or file that holds its setting."""
    try:
        yield
    except InputError as error:
        problems = [*problems, *error.problems]
    if problems:
        raise InputError(replace(one, place=places.get(one.place, one.place)) for one in problems) from None


class Unreadable(ValueError):
    """A value that a parser cannot use. The caller knows where it stands."""

    def __init__(self, message: str, remedy: str) -> None:
        super().__init__(message, remedy)
        self.message, self.remedy = message, remedy

    def at(self, place: str) -> Problem:
        return Problem(place, self.message, self.remedy)


@dataclass(frozen=True)
class Findings:
    """What a reader has found so far. It reads on past a problem, so that the user gets them all at once."""

    problems: list[Problem] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def fault(self, place: str, message: str, remedy: str) -> None:
        self.problems.append(Problem(place, message, remedy))

    def attempt(self, place: str, parse: Callable[..., Value], *arguments: Any) -> Value | None:
        """What `parse` gives, or None with a problem noted if it raises `Unreadable`."""
        try:
            return parse(*arguments)
        except Unreadable as fault:
            self.problems.append(fault.at(place))
            return None


def listing(items: Iterable[str], most: int = 6) -> str:
    """`a, b and c`, or `a, b and 12 more` where there are too many for a sentence."""
    names = list(items)
    if len(names) > most:
        names[most - 1 :] = [f"{len(names) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
