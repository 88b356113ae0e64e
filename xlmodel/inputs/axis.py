"""The periods of a table, which may be spread over several columns: a year, then a quarter, then a date."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from xlmodel.inputs.cells import check_calculated, is_blank, text_of
from xlmodel.inputs.dates import MONTH_NUMBERS, MONTH_WORD, full_year, is_day_first, take_dates
from xlmodel.inputs.grid import Cell, Rows
from xlmodel.inputs.labels import has, is_period_heading, words_of
from xlmodel.inputs.months import MONTH_NAMES
from xlmodel.inputs.numbers import is_number
from xlmodel.inputs.periods import Period, is_period, parse_period
from xlmodel.inputs.problems import Unreadable

_YEAR_ALONE = re.compile(r"(?P<fiscal>(?:fy|fiscal(?: year)?) ?'?)?(?P<year>(?(fiscal)(?:\d\d)?\d\d|(?:19|2[01])\d\d))")
_MONTH_AND_DAY = re.compile(rf"(?<![\d-])(?:\d{{1,2}} )?{MONTH_WORD}(?: (?P<day>\d{{1,2}}))?,?(?= |$)(?! ?'?\d)")
_START = r"start(?:ing)?|begin(?:ning)?|from"
_SAMPLE = 40


@dataclass(frozen=True)
class Stamp:
    """The period of one row, as typed and as read. `period` is None if it is blank or has a `fault`."""

    text: str
    period: Period | None
    fault: Unreadable | None = None


def period_columns(header: Sequence[Cell], body: Rows, figures: Sequence[int]) -> list[int]:
    """The columns that name the periods. `figures` are those whose labels say that their numbers are no dates."""
    found: list[int] = []
    dated: list[str] = []
    headings = [words_of(cell) for cell in header]
    for column in sorted(range(len(header)), key=lambda column: not is_period_heading(headings[column])):
        heading = headings[column]
        named = is_period_heading(heading)
        if has("filed|filing|released?|announce\\w*|published|updated", heading):
            continue
        if found and not named and column not in figures[:2] and column > min(figures, default=max(found)):
            continue
        cells = [row[column] for row in body if not is_blank(row[column])][:_SAMPLE]
        texts = [_with_heading(cell, heading) for cell in cells]
        if not cells or 2 * sum(map(_is_fragment, texts)) < len(texts):
            continue
        if column in figures and any(map(is_number, cells)):
            continue
        # Counts of four or five digits look like years and Excel's day numbers.
        if not named and all(map(is_number, cells)) and not (_is_regular(texts) and (not found or not heading)):
            continue
        if any(_has_day(text) for text in texts):
            if dated and has(_START, heading) == has(_START, dated[0]):
                continue
            dated.append(heading)
        found.append(column)
    return sorted(found)


def read_stamps(header: Sequence[Cell], body: Rows, columns: Sequence[int], year_end: int) -> list[Stamp]:
    """One for each row. A year or a banner such as `Three months ended` holds until the next, as merged cells do."""
    day_first = is_day_first(row[column] for row in body for column in columns)
    headings = [words_of(header[column]) for column in columns]
    banners = [""] * len(columns)
    year = None
    stamps = []
    for row in body:
        texts = [_with_heading(row[column], heading) for column, heading in zip(columns, headings, strict=True)]
        typed = " ".join(filter(None, (text_of(row[column]) for column in columns)))
        if not any(texts):
            stamps.append(Stamp("", None))
            continue
        parts = []
        for index, text in enumerate(texts):
            if alone := _YEAR_ALONE.fullmatch(text):
                # In a lone column, a year with figures beside it is a period and not a heading.
                is_heading = len(columns) > 1 or sum(not is_blank(cell) for cell in row) == 1
                year = alone if is_heading else None
                parts += [] if is_heading else [text]
            elif text:
                banners[index] = text if index < len(columns) - 1 and _is_banner(text) else ""
                parts.append(text)
            else:
                parts.append(banners[index])
        try:
            for column in columns:
                if not is_blank(row[column]):
                    check_calculated(row[column])
            label = _joined(" ".join(filter(None, parts)), year, year_end)
            stamps.append(Stamp(typed, parse_period(label, year_end, day_first)))
        except Unreadable as fault:
            stamps.append(Stamp(typed, None, Unreadable(fault.message.replace(typed.lower(), typed), fault.remedy)))
    return stamps


def _with_heading(cell: Cell, heading: str) -> str:
    """The cell as text that keeps its meaning beside others: 3 under `quarter` is `q3`."""
    text = "" if is_blank(cell) else text_of(cell).lower()
    if re.fullmatch(r"\d{1,2}(?:\.0)?", text):
        number = int(float(text))
        if has("quarter|qtr|q|fq|half", heading):
            return f"{'h' if has('half', heading) else 'q'}{number}"
        if has("month", heading) and 1 <= number <= 12:
            return MONTH_NAMES[number - 1]
    text = re.sub(r"^(\d{4,8})\.0+$", r"\1", text)
    if re.fullmatch(r"\d{5}", text) and (days := take_dates(text, None)[0]):
        return days[0].isoformat()
    return f"fy{text}" if re.fullmatch(r"\d{4}", text) and has("fiscal|financial|fy", heading) else text


def _joined(text: str, year: re.Match[str] | None, year_end: int) -> str:
    if year is None:
        return text
    number = full_year(year["year"])
    if (month := _MONTH_AND_DAY.search(text)) and int(month["day"] or -1) != number % 100:
        number -= bool(year["fiscal"]) and MONTH_NUMBERS[month["month"]] > year_end
        return f"{text[: month.end()]} {number}{text[month.end() :]}"
    return text if is_period(text) else f"{text} {year[0]}"


def _has_day(text: str) -> bool:
    try:
        return bool(take_dates(text, None)[0])
    except Unreadable:
        return True


def _is_fragment(text: str) -> bool:
    return _has_day(text) or is_period(text) or _is_banner(text)


def _is_banner(text: str) -> bool:
    """Whether the text is part of a period's name, but lacks the year."""
    if _MONTH_AND_DAY.search(text):
        return True
    return (
        not is_number(text) and not is_period(text) and any(is_period(f"{text} {end}") for end in ("2001", "2001-12"))
    )


def _is_regular(texts: Sequence[str]) -> bool:
    months = [period.last for text in texts if is_period(text) and (period := parse_period(text))]
    steps = [abs(later - earlier) for earlier, later in pairwise(months)]
    return any(steps) and sum(step in (0, 1, 3, 6, 12) for step in steps) >= 0.9 * len(steps)
