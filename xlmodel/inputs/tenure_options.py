"""The tenure settings once checked, with those that are lists taken apart."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from xlmodel.inputs.arrays import Floats
from xlmodel.inputs.cells import quoted
from xlmodel.inputs.numbers import parse_number
from xlmodel.inputs.periods import parse_period
from xlmodel.inputs.problems import InputError, Unreadable
from xlmodel.inputs.setting import Settings
from xlmodel.inputs.setting_values import parse_value
from xlmodel.inputs.settings import Given, resolve
from xlmodel.inputs.tenure_settings import MARGIN, SECTIONS, TABLE_MONTHS, TYPED

MOST_CAMPAIGNS = 6


@dataclass(frozen=True, eq=False)
class Money:
    margins: Floats  # By month of sign-up, 1 to TABLE_MONTHS.
    discount_rate: float
    prospect_cost: float | None


@dataclass(frozen=True)
class Influences:
    """On one process. A campaign is a set of calendar months."""

    promotion_months: int
    campaigns: dict[str, frozenset[int]]
    columns: tuple[str, ...]


@dataclass(frozen=True)
class Options:
    settings: Settings
    margin_steps: dict[int, float]
    acquisition: Influences
    retention: Influences
    segment: dict[str, str]
    typed: dict[str, tuple[float, ...]]

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((*self.acquisition.columns, *self.retention.columns)))

    @property
    def has_campaigns(self) -> bool:
        return bool(self.acquisition.campaigns or self.retention.campaigns)

    @property
    def money(self) -> Money:
        margins = np.full(TABLE_MONTHS, float(self.settings["margin"]))
        for month, margin in sorted(self.margin_steps.items()):
            margins[month - 1 :] = margin
        return Money(margins, self.settings["discount_rate"], self.settings["prospect_cost"])


def read_options(given: Iterable[Given]) -> Options:
    """Raises `InputError` with every fault."""
    items = [_as_text(item) for item in given]
    settings, problems = resolve(items, SECTIONS)
    places = {item.key: item.place for item in items}

    def parsed(key: str, parse: Callable[[str], Any]) -> Any:
        try:
            return parse(settings[key] or "")
        except Unreadable as fault:
            problems.append(fault.at(places.get(key, key)))
            return parse("")

    def influences(process: str, promotion: str) -> Influences:
        campaigns, columns = parsed(f"{process}_campaigns", _campaigns), parsed(f"{process}_covariates", _columns)
        return Influences(settings[promotion], campaigns, columns)

    options = Options(
        settings,
        parsed("margin_by_month", _margin_steps),
        influences("acquisition", "acquisition_promotion_months"),
        influences("retention", "promotion_months"),
        parsed("segment", _segment),
        {setting.key: numbers for setting in TYPED.settings if (numbers := parsed(setting.key, _numbers))},
    )
    if problems:
        raise InputError(problems)
    return options


def _as_text(item: Given) -> Given:
    """Python and TOML can give as a list or a mapping what a cell gives as text."""
    key, value = item.key, item.value
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if key in ("margin", "margin_by_month") and isinstance(value, list | tuple):
        value = dict(enumerate(value, 1))
    if not hasattr(value, "items"):
        return replace(item, value=value)
    if key in ("margin", "margin_by_month"):
        return Given("margin_by_month", "; ".join(f"{month}:{each}" for month, each in value.items()), item.place)
    if key == "segment":
        return replace(item, value=", ".join(f"{name}={level}" for name, level in value.items()))
    if key.endswith("_campaigns"):
        months = (each if isinstance(each, str) else ", ".join(map(str, each)) for each in value.values())
        return replace(item, value="; ".join(f"{name}: {each}" for name, each in zip(value, months, strict=True)))
    return item


def _parts(text: str, marks: str = ",;") -> list[str]:
    return [part.strip() for part in re.split(f"[{marks}]", text) if part.strip()]


def column_key(heading: str) -> str:
    """Headings match whatever their case, spaces and punctuation."""
    return "_".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading).casefold()))


def _columns(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(column_key(part) for part in _parts(text)))


def _segment(text: str) -> dict[str, str]:
    pairs = [part.partition("=") for part in _parts(text)]
    if not all(equals for _, equals, _ in pairs):
        raise Unreadable(f"{quoted(text)} does not name a column and its value.", "Write it as channel=web, plan=pro.")
    return {column_key(name): value.strip() for name, _, value in pairs}


def _numbers(text: str) -> tuple[float, ...]:
    numbers = [parse_number(part) for part in _parts(text.strip("[]"))]
    return tuple(float(number) for number in numbers if number is not None)


def _margin_steps(text: str) -> dict[int, float]:
    lead, *parts = re.split(r"(?:^|[,; ]) *(\d{1,9}) *[:=]", text)
    if lead.strip():
        raise Unreadable("Each margin needs its month of sign-up.", "Write it as 4:5.5, 13:4.")
    steps = {
        int(month): parse_value(MARGIN, margin.strip(",; "))
        for month, margin in zip(parts[::2], parts[1::2], strict=True)
    }
    if not all(1 <= month <= TABLE_MONTHS for month in steps):
        raise Unreadable(f"Months of sign-up run from 1 to {TABLE_MONTHS}.", "Leave out the others.")
    return {month: margin for month, margin in steps.items() if margin is not None}


def _campaigns(text: str) -> dict[str, frozenset[int]]:
    campaigns: dict[str, frozenset[int]] = {}
    for part in _parts(text, ";"):
        name, _, months = part.rpartition(":")
        key = f"campaign_{column_key(name)}" if name else "campaign"
        campaigns[key] = campaigns.get(key, frozenset()).union(*_campaign_months(months))
    if len(campaigns) > MOST_CAMPAIGNS or not all(campaigns.values()):
        raise Unreadable(
            f"There can be {MOST_CAMPAIGNS} campaigns, each with its months.", "Group them under fewer names."
        )
    return campaigns


def _campaign_months(text: str) -> Iterator[range]:
    for part in _parts(text):
        ends = [period for end in re.split(r" to |\.\.", part) if (period := parse_period(end.strip()))]
        if not ends or ends[0].first > ends[-1].last:
            raise Unreadable(f"{quoted(part)} holds no months.", "Write it as 2024-11 to 2024-12.")
        yield range(ends[0].first, ends[-1].last + 1)
