"""The declaration of one line of the model. Its cells in the workbook and its NumPy values both come from this."""

from dataclasses import dataclass, field
from typing import Literal

from xlmodel.finance.formula import Expr, Ref, Term

# What a number is. `count` is on the filings' customer scale and `money` on their money scale; `price` is in single
# currency units, per customer or per share.
Unit = Literal["count", "money", "price", "shares", "rate", "factor", "multiple", "whole", "date"]


@dataclass(frozen=True, eq=False, kw_only=True)
class Line(Ref):
    """A row of months or, if not `monthly`, a single figure. In a formula it stands for its own value."""

    label: str
    unit: Unit
    monthly: bool
    # None where Python supplies the values.
    formula: Expr | None
    # The value before the first month, for a line that is carried forward.
    opening: Term | None = None
    # Unless this holds, a figure is not available.
    when: Expr | None = None
    total: bool = False
    note: str = ""


@dataclass
class Schedule:
    """Lines that stand under one heading, in the order in which they are worked out."""

    title: str
    lines: list[Line] = field(default_factory=list)

    def monthly(
        self, key: str, label: str, unit: Unit, formula: Expr | None, opening: Term | None = None, total: bool = False
    ) -> Line:
        line = Line(key, label=label, unit=unit, monthly=True, formula=formula, opening=opening, total=total)
        self.lines.append(line)
        return line

    def figure(
        self,
        key: str,
        label: str,
        unit: Unit,
        formula: Expr | None,
        when: Expr | None = None,
        total: bool = False,
        note: str = "",
    ) -> Line:
        line = Line(key, label=label, unit=unit, monthly=False, formula=formula, when=when, total=total, note=note)
        self.lines.append(line)
        return line
