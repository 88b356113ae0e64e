"""Every worksheet function, in the order of the reference page."""

from xlmodel.udfs.declaration import Argument, Declared, Function
from xlmodel.udfs.functions import blocks, committee, customers, evidence, tenure, valuation

GROUPS = {
    title: tuple(item for item in vars(module).values() if isinstance(item, Function))
    for title, module in {
        "Customers": customers,
        "Revenue and value": valuation,
        "Backtest and ranges": evidence,
        "For a committee": committee,
        "Customer records": tenure,
        "Live workbooks": blocks,
    }.items()
}
FUNCTIONS = {function.name: function for group in GROUPS.values() for function in group}

# It reads a formula, not a value, so it is all in VBA.
WHY = Declared(
    "XM_WHY",
    "Why an XM_ function shows an error: each problem, with its cell and a remedy.",
    (Argument("cell", "The cell that shows the error.", str, ""),),
)
