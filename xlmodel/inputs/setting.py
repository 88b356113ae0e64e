"""The declaration of one setting. Input cells, validation, `--set`, keywords and the reference page all read it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

Kind = Literal["number", "whole", "rate", "flag", "choice", "text", "month", "date"]

# Every declared key, with the value given or else its default. None is a blank. Rates are fractions, months are on
# the clock of `months.py`, and a by-year setting is a dict from calendar year to value.
Settings = Mapping[str, Any]


@dataclass(frozen=True)
class Setting:
    key: str
    label: str
    kind: Kind
    unit: str
    help: str
    default: Any = None
    low: float | None = None
    high: float | None = None
    # All the values of a choice; for any other kind, words that are accepted in place of a value.
    words: tuple[str, ...] = ()
    # Needed for a value per share, even if zero. A forecast of customers and revenue does not wait for it.
    required: bool = False
    # Python reads it to fit, so a change makes the fit stale. All other settings are live in the workbook.
    refits: bool = False
    by_year: bool = False


@dataclass(frozen=True)
class Section:
    """Settings that stand under one heading."""

    title: str
    settings: tuple[Setting, ...]
