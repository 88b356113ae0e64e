"""The input half of the Scenarios sheet: the selector, and each scenario's levers."""

from xlmodel.finance import setting_lines
from xlmodel.inputs.catalogue import SETTINGS
from xlmodel.inputs.finance_settings import LEVERS, SCENARIO, SCENARIOS
from xlmodel.inputs.grid import Grid, Rows
from xlmodel.inputs.setting import Settings
from xlmodel.inputs.settings import Given
from xlmodel.workbook.draft import FIRST_ROW, Column, Draft
from xlmodel.workbook.settings_table import input_style, validate
from xlmodel.workbook.style import NOTE, Style
from xlmodel.workbook.valuation.formulas import figure_formula

_TITLES = [name.capitalize() for name in SCENARIOS]
_NAME_COLUMN = 3
_HEADER_ROW = FIRST_ROW + 2
# The first row that is free for the scenarios' results. Base, bull, bear and own stand in columns 4 to 7.
RESULTS_ROW = _HEADER_ROW + len(LEVERS) + 3


def input_blocks(settings: Settings) -> dict[str, Rows]:
    levers = ([lever, None, *(settings[f"{name}_{lever}"] for name in SCENARIOS[1:])] for lever in LEVERS)
    return {"scenario_levers": [[SCENARIO.key, settings[SCENARIO.key]], [], ["Name", *_TITLES], *levers]}


def read(grid: Grid) -> list[Given]:
    """From the block `scenario_levers`: rows that start with `scenario` or a lever's name."""
    given = []
    for position, row in enumerate(grid.rows):
        if row[0] == SCENARIO.key:
            given.append(Given(SCENARIO.key, row[1], grid.place(position, 1)))
        elif row[0] in LEVERS:
            for column, name in enumerate(SCENARIOS[1:], 2):
                # A formula reads a cleared lever as no change, so its default must not come back here.
                value = 0 if row[column] is None and row[0] != "from" else row[column]
                given.append(Given(f"{name}_{row[0]}", value, grid.place(position, column)))
    return given


def draw(draft: Draft) -> None:
    sheet = draft.sheet(
        "Scenarios",
        "Pick a scenario and the whole model follows. Bull and bear start as examples: type your own.",
        "input",
    )
    area = sheet.area(FIRST_ROW, _NAME_COLUMN, 3 + len(LEVERS), 1 + len(SCENARIOS))
    looks = [input_style(SETTINGS[f"own_{lever}"]) for lever in LEVERS]
    sheet.block("scenario_levers", area, [None, None, None, *looks], by_row=True)
    sheet.put(FIRST_ROW, 1, "Scenario in use", Style())
    sheet.put(FIRST_ROW, _NAME_COLUMN, SCENARIO.key, NOTE)
    selector = sheet.put(FIRST_ROW, _NAME_COLUMN + 1, draft.blocks["scenario_levers"][0][1], input_style(SCENARIO))
    validate(sheet, draft.name(SCENARIO.key, selector), SCENARIO)
    names = (Column(title, "rate", 17) for title in (*_TITLES, "In use"))
    sheet.header(
        _HEADER_ROW, 1, [Column("Change", width=36), Column("Unit", width=17), Column("Name", width=9), *names]
    )
    draft.name("lever_values", area.part(3, 2))
    for row, (lever, line) in enumerate(zip(LEVERS, setting_lines.SCENARIO.lines, strict=True), _HEADER_ROW + 1):
        assert line.formula is not None
        sheet.put(row, 1, line.label)
        sheet.labels(row, 2, [SETTINGS[f"own_{lever}"].unit, lever, None], NOTE)
        for column, name in enumerate(SCENARIOS[1:], _NAME_COLUMN + 2):
            validate(sheet, draft.name(f"{name}_{lever}", sheet.area(row, column)), SETTINGS[f"{name}_{lever}"])
        style = Style("formula", line.unit)
        draft.name(line.key, sheet.formula(row, area.right + 1, figure_formula(line.formula), style))
    sheet.put(row + 1, 1, "A better margin is a lower variable cost. Costs do not follow a scenario's ARPU.", NOTE)
