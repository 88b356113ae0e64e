"""The parts of a Summary sheet: three columns of figures under a headline, what to distrust, and the legend."""

from collections.abc import Collection, Mapping, Sequence

from xlmodel.workbook.draft import FIRST_ROW, Sheet
from xlmodel.workbook.style import Style

WIDTH = 8
LEFTS = (1, 4, 7)
# A label, a formula and a unit.
Figure = tuple[str, str, str]


def draw_headline(sheet: Sheet, figures: Sequence[Figure]) -> None:
    sheet.widths(31, 18, 2, 31, 18, 2, 31, 18)
    sheet.height(FIRST_ROW, 26)
    for left, (label, formula, unit) in zip(LEFTS, figures, strict=True):
        sheet.put(FIRST_ROW, left, label, Style("headline"))
        sheet.formula(FIRST_ROW, left + 1, formula, Style("headline", unit))


def draw_panels(sheet: Sheet, top: int, panels: Mapping[str, Sequence[Figure]], totals: Collection[str] = ()) -> int:
    """Three, side by side under their titles. `totals` are formulas to show as totals. Returns the next free row."""
    for left, (title, figures) in zip(LEFTS, panels.items(), strict=True):
        sheet.labels(top, left, [title, None], Style("header"))
        for row, (label, formula, unit) in enumerate(figures, top + 1):
            sheet.put(row, left, label, Style(total=formula in totals))
            sheet.formula(row, left + 1, formula, Style("formula", unit, total=formula in totals))
    return top + max(map(len, panels.values())) + 2


def draw_distrust(sheet: Sheet, top: int, names: Sequence[str]) -> int:
    """The sentences in these blocks. One box, since their number changes and a refit cannot add rows.

    Returns the next free row.
    """
    areas = sheet.draft.areas
    cells = [areas[name].cell(row).ref for name in names for row in range(areas[name].height)]
    listed = "&".join(f'IF({cell}="","","• "&{cell}&CHAR(10))' for cell in cells)
    length = "+".join(f"SUMPRODUCT(LEN({name}))" for name in names)
    sheet.labels(top, 1, ["What to distrust (in full on Checks)", *[None] * (WIDTH - 1)], Style("header"))
    box = sheet.area(top + 1, 1, 6, WIDTH)
    sheet.worksheet.merge_cells(box.local)
    formula = f'IF({length}=0,"The checks found nothing unusual.","")&{listed}'
    sheet.formula(box.top, 1, formula, Style("formula", wrap=True, top=True))
    return box.bottom + 2


def draw_legend(sheet: Sheet, row: int) -> None:
    """It ends the printed page."""
    sheet.put(row, 1, "Blue on cream: yours to type", Style("input"))
    sheet.put(row, 4, "Black: a live formula", Style("formula"))
    sheet.put(row, 7, "Green: written by a refit", Style("fitted"))
    sheet.print_only(sheet.area(1, 1, row, WIDTH), one_page=True)
    sheet.worksheet.page_setup.orientation = "portrait"
