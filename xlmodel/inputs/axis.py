"""The periods of a table, which may be spread over several columns: a year, then a quarter, then a date."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice, pairwise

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
_NOT_THE_PERIOD = r"filed|filing|released?|announce\w*|published|updated"
_STATUS = re.compile(r"[aef]|act(?:uals?)?|est(?:imated?s?)?|forecast|budget|guidance|projected")
_SAMPLE = 40


@dataclass(frozen=True)
class Stamp:
    """The period of one row, as typed and as read. `period` is None if it is blank or has a `fault`."""

    text: str
    period: Period | None
    fault: Unreadable | None = None


def period_columns(header: Sequence[Cell], body: Rows, figures: Sequence[int]) -> list[int]:
    """The columns that name the periods. `figures` are those whose labels say that their numbers are no dates."""
    headings = [words_of(cell) for cell in header]
    found: list[int] = []
    dated: list[str] = []
    for column in sorted(range(len(header)), key=lambda column: not is_period_heading(headings[column])):
        heading = headings[column]
        named = is_period_heading(heading)
        cells = list(islice((row[column] for row in body if not is_blank(row[column])), _SAMPLE))
        if _is_status(cells):
            found.append(column)
            continue
        among_figures = column not in figures[:1] and column > min(figures, default=len(header))
        repeated = named and heading in (headings[other] for other in found)
        if has(_NOT_THE_PERIOD, heading) or repeated or (found and not named and among_figures):
            continue
        texts = _texts(cells, heading)
        if not names_periods(texts) or (column in figures and any(map(is_number, cells))):
            continue
        # Counts of four or five digits look like years and Excel's day numbers.
        if not named and all(map(is_number, cells)) and not (_is_regular(texts) and (not found or not heading)):
            continue
        if any(map(_has_day, texts)):
            if dated and has(_START, heading) == has(_START, dated[0]):
                continue
            dated.append(heading)
        found.append(column)
    return sorted(found)


def names_periods(texts: Sequence[str]) -> bool:
    """Whether half or more of some lower-case texts are periods, or parts of their names."""
    return bool(texts) and 2 * sum(map(_is_fragment, texts)) >= len(texts)


def read_stamps(header: Sequence[Cell], body: Rows, columns: Sequence[int], year_end: int) -> list[Stamp]:
    """One for each row. A year or a banner such as `Three months ended` holds until the next, as merged cells do."""
    day_first = is_day_first(row[column] for row in body for column in columns)
    headings = [words_of(header[column]) for column in columns]
    banners = [""] * len(columns)
    year = None
    stamps = []
    lines = [_texts([row[column] for row in body], heading) for column, heading in zip(columns, headings, strict=True)]
    fiscal = has("fiscal|financial|fy|fq", " ".join(headings))
    for row, *texts in zip(body, *lines, strict=True):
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
            period = parse_period(label, year_end, day_first)
            if period and not period.day and (fiscal or (year and year["fiscal"])):
                period = replace(period, fiscal=True)
            stamps.append(Stamp(typed, period))
        except Unreadable as fault:
            stamps.append(Stamp(typed, None, Unreadable(fault.message.replace(typed.lower(), typed), fault.remedy)))
    return stamps


def _texts(cells: Sequence[Cell], heading: str) -> list[str]:
    """A column's cells as texts that keep their meaning beside others: 3 under `quarter` is `q3`."""
    texts = [_with_heading(cell, heading) for cell in cells]
    # 2015.1, 2015-1 and 20151 are quarters if the count starts again after four.
    quarters = [re.fullmatch(r"((?:19|20)\d\d)[-./ ]?([1-4])", text_of(cell)) for cell in cells]
    years = {quarter[1] for quarter in quarters if quarter}
    if sum(map(bool, quarters)) == sum(map(bool, texts)) and (len(years) > 1 or has("quarter|qtr", heading)):
        return [f"{quarter[1]}q{quarter[2]}" if quarter else "" for quarter in quarters]
    return texts


def _with_heading(cell: Cell, heading: str) -> str:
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
    return len(text) > 1 and (_has_day(text) or is_period(text) or _is_banner(text))


def _is_status(cells: Sequence[Cell]) -> bool:
    """Whether a column marks actuals off from estimates."""
    texts = {text_of(cell).lower() for cell in cells}
    return len(texts) > 1 and all(map(_STATUS.fullmatch, texts))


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
