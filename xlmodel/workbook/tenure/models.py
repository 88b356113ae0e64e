"""The Models sheet: the ranking by BIC, the chosen model's parameters, and the fit's single figures."""

from xlmodel.inputs.grid import Rows
from xlmodel.inputs.tenure_settings import MOST_CLASSES
from xlmodel.tenure import tables
from xlmodel.tenure.baselines import BASELINES
from xlmodel.tenure.fit import TenureFit
from xlmodel.workbook.draft import FIRST_ROW, Column, Draft
from xlmodel.workbook.style import Style
from xlmodel.workbook.tenure.columns import rows_of

MOST_PARAMETERS = 300
NO_TWIN = "No other model"
UNFITTED: dict[str, Rows] = {"facts": [["None yet"], [NO_TWIN]]}
_RANKING = {
    "baseline": Column("Shape over time", width=26),
    "classes": Column("Hidden groups", "whole", 9),
    "correlated": Column("Correlated", "whole", 11),
    "n_parameters": Column("Parameters", "whole", 11),
    "log_likelihood": Column("Log likelihood", "decimal", 14),
    "bic": Column("BIC: lower is better", "decimal", 14),
    "expected_tenure": Column("Expected tenure", "decimal", 10),
    "tenure_10_years": Column("Within ten years", "decimal", 10),
}
_PARAMETERS = {
    "class": Column("Group", "whole", 7),
    "label": Column("Parameter", width=52),
    "estimate": Column("Estimate", "typed", 12),
    "std_error": Column("Standard error", "typed", 14),
    "note": Column("Note", width=16),
}
_OMEGA = {
    "class": Column("Range of ω, by group", "whole"),
    **{key: Column(title, "decimal") for key, title in (("omega", "ω"), ("lowest", "Lowest"), ("highest", "Highest"))},
}
# Each is also a name in the workbook.
_FACTS = {
    "chosen_model": ("Chosen model", "general"),
    "twin_label": ("Its twin, for comparison", "general"),
    "tables_for": ("The tables are for", "general"),
    "new_customer_tenure": ("Expected tenure of a new customer, months", "price"),
    "new_customer_tenure_10_years": ("The same within ten years", "price"),
    "share_signed_up": ("Signed up so far", "percent"),
    "share_signed_up_predicted": ("The same as modelled", "percent"),
    "share_ever_signing_up": ("Will ever sign up", "percent"),
    "share_ever_signing_up_low": ("Low end of its 95% interval", "percent"),
    "share_ever_signing_up_high": ("High end", "percent"),
    "records_fitted": ("Records fitted", "count"),
    "customers_left": ("Customers who left", "count"),
    "longest_tenure": ("Longest tenure seen, months", "count"),
}


def blocks(fit: TenureFit) -> dict[str, Rows]:
    cells, form = fit.records and fit.records.sample.cells, fit.model.form
    facts = tables.headlines(fit) | {
        "chosen_model": str(form),
        "twin_label": NO_TWIN if fit.twin is None else "Without correlation" if form.correlated else "With correlation",
        "tables_for": ", ".join(f"{name} {level}" for name, level in fit.options.segment.items()) or "everybody",
        "records_fitted": cells and int(cells.count.sum()),
        "customers_left": cells and int(cells.count @ cells.ended),
        "longest_tenure": cells and int(cells.active.max()),
    }
    # Estimates run from 1e-9 to 1e5, which no one number format suits.
    parameters = tables.parameters(fit, fit.model)
    for key, digits in (("estimate", 5), ("std_error", 3)):
        parameters[key] = [value and float(f"{value:.{digits}g}") for value in parameters[key]]
    parts = {
        "models": (tables.models(fit), _RANKING),
        "parameters": (parameters, _PARAMETERS),
        "omega_range": (tables.omega(fit), _OMEGA),
    }
    found = {
        name: rows_of(*(table[key] for key in columns))[:MOST_PARAMETERS] for name, (table, columns) in parts.items()
    }
    return found | {"facts": rows_of(facts[key] for key in _FACTS)}


def draw(draft: Draft) -> None:
    sheet = draft.sheet("Models", "The first model in the ranking is the one that the tables use.", "output")
    sheet.heading(FIRST_ROW, "The fit", len(_RANKING))
    styles = [Style("fitted", unit, align="left") for _, unit in _FACTS.values()]
    facts = sheet.block("facts", sheet.area(FIRST_ROW + 1, 4, len(_FACTS)), styles, by_row=True)
    for position, (key, (label, _)) in enumerate(_FACTS.items()):
        sheet.put(facts.top + position, 1, label)
        draft.name(key, facts.cell(position))
    omega = sheet.table("omega_range", facts.bottom + 2, 1, list(_OMEGA.values()), MOST_CLASSES)
    ranking = sheet.table("models", omega.bottom + 2, 1, list(_RANKING.values()), len(BASELINES) * MOST_CLASSES * 2)
    sheet.height(ranking.top - 1, 28)
    sheet.widths(2, first=ranking.right + 1)
    parameters = sheet.table("parameters", FIRST_ROW, ranking.right + 2, list(_PARAMETERS.values()), MOST_PARAMETERS)
    sheet.print_only(sheet.area(1, 1, ranking.bottom, parameters.right), one_page=True)
