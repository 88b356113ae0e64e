"""The months that each row covers, where its label is only a date or a month."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from xlmodel.inputs.months import month_of
from xlmodel.inputs.periods import Period

LENGTHS = (1, 3, 6, 12)


def spans_of(periods: Sequence[Period], sizes: Sequence[float | None], year_end: int) -> list[tuple[int, int]]:
    """The first and last month of each period, in the order given.

    Dates close their periods, except first days of the month that open a quarter or a year. Lengths follow from the
    spacing. Where that is uneven, `sizes` (a flow, such as revenue) tell a longer period from one after a gap.
    """
    days = [period.day for period in periods if period.day]
    # Dates that keep one day of the month name that month. Others close 52/53-week periods near a month's end.
    same_day = len({day.day for day in days}) == 1 and (days[0].day == 1 or len(days) > 2)
    marks = [
        month_of(period.day) if period.day and same_day and not period.months else period.last for period in periods
    ]
    if same_day and days[0].day == 1:
        marks = [month_of(p.day) if p.day else mark for p, mark in zip(periods, marks, strict=True)]
    opens = same_day and days[0].day == 1 and opens_periods([month_of(day) for day in days], year_end)
    direction = [-1 if opens and period.day else 1 for period in periods]
    lengths = _lengths(periods, [-mark for mark in marks] if opens else marks, sizes)
    return [
        (mark - length + 1, mark) if closes > 0 else (mark, mark + length - 1)
        for mark, length, closes in zip(marks, lengths, direction, strict=True)
    ]


def opens_periods(months: Sequence[int], year_end: int) -> bool:
    """Excel turns `Mar-15` into 1 March, which closes a quarter, while pandas dates that quarter 1 January."""
    spaced = [later for earlier, later in pairwise(sorted(set(months))) if later - earlier >= 3]
    if 2 * len(spaced) < len(set(months)) - 1:
        return False
    return all(month % 3 == year_end % 3 for month in spaced)


def _lengths(periods: Sequence[Period], marks: Sequence[int], sizes: Sequence[float | None]) -> list[int]:
    """Each period reaches back from its mark, at most to the mark before."""
    ordered = sorted(set(marks))
    room = {later: later - earlier for earlier, later in pairwise(ordered)}
    lengths = {row: period.months for row, period in enumerate(periods) if period.months}
    rows = sorted(range(len(periods)), key=marks.__getitem__)
    open_rows = [row for row in rows if row not in lengths]
    # Neighbours in order have their spacing as their length, unless there is closer spacing on both sides.
    steps = Counter(step for step in room.values() if step in LENGTHS)
    shortest = min(steps, default=12 if all(step % 12 == 0 for step in room.values()) and room else 3)
    for row in open_rows:
        if room.get(marks[row]) == shortest:
            lengths[row] = shortest
    position = {row: index for index, row in enumerate(rows)}
    anchors = [position[row] for row in lengths] or [0]
    # Outwards from the rows that are certain, so that each is compared with a neighbour that is already settled.
    for index in [*range(min(anchors), len(rows)), *range(min(anchors) - 1, -1, -1)]:
        row = rows[index]
        if row in lengths:
            continue
        near = sorted(
            (other for other in rows[max(index - 6, 0) : index + 7] if other in lengths),
            key=lambda other: abs(position[other] - index),
        )
        usual = lengths[near[0]] if near else shortest
        space = room.get(marks[row], 12)
        options = [length for length in LENGTHS if min(shortest, space) <= length <= space]
        rates = [size / lengths[other] for other in near if (size := sizes[other])]
        if (size := sizes[row]) and rates:
            # Fast growth shrinks an early period's flows, so the spacing gets the benefit of the doubt.
            lengths[row] = min(
                options,
                key=lambda length: (
                    abs(math.log(size / length / rates[0])) - 0.25 * (length == room.get(marks[row], usual))
                ),
            )
        else:
            beside = {room.get(marks[other]) for other in rows[max(index - 1, 0) : index + 2] if other != row}
            lengths[row] = (
                space
                if space in options and space in beside
                else max(o for o in options if o <= usual or o == options[0])
            )
    return [lengths[row] for row in range(len(periods))]
