"""`Result.committee` and `xlmodel.what_changed`: an investment committee's questions, as DataFrames."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from typing import TYPE_CHECKING, Any

import numpy as np

from xlmodel.analysis.committee import Committee, changes, sensitivity
from xlmodel.analysis.committee.drivers import drivers
from xlmodel.analysis.committee.implied import Implied
from xlmodel.analysis.committee.scenarios import Scenario
from xlmodel.analysis.committee.sources import CohortGroup, cohort_gap
from xlmodel.analysis.committee.unit_economics import Band, Tenure
from xlmodel.api.plain import plain
from xlmodel.finance import lifetime, source_lines
from xlmodel.finance.valuation import Valuation, make_forecast, value_forecast
from xlmodel.inputs.months import month_label
from xlmodel.inputs.problems import refusal

if TYPE_CHECKING:
    from pandas import DataFrame

    from xlmodel.api.valuing import Result
    from xlmodel.workbook.book import Book

_BASES = {"after_overheads": True, "before_overheads": False}
_SOURCES = {
    line.key.removeprefix("source_"): line for line in (*source_lines.SOURCES.lines, *source_lines.FUTURE.lines)
}
_OLDEST_MONTHS = 1200


@dataclass(frozen=True, repr=False)
class Changes:
    """From one valuation to a later one."""

    change: changes.Change

    @property
    def bridge(self) -> "DataFrame":
        """The earlier value, four steps and the new value: per share, as equity and as operating assets."""
        return _frame(changes.Step, self.change.bridge)

    @property
    def reported(self) -> "DataFrame":
        """The months between the two last filings, as first forecast and as then reported."""
        return _frame(changes.Surprise, self.change.surprises)

    def to_dict(self) -> dict[str, Any]:
        change = self.change
        since = None if change.since is None else month_label(change.since)
        tables = {"bridge": _records(change.bridge), "reported": _records(change.surprises)}
        return plain({"note": change.note, "reported_since": since} | tables)

    def __repr__(self) -> str:
        steps = (f"{one.step:<24}{one.per_share:>16,.2f}" for one in self.change.bridge if np.isfinite(one.per_share))
        return "\n".join([self.change.note, *steps])


@dataclass(frozen=True, repr=False)
class Answers:
    """Each follows your view and the scenario in use, but no formula overridden in a workbook.

    While the value waits for inputs, a table that needs it is empty or holds NaN.
    """

    committee: Committee
    book: "Book | None" = None

    @property
    def unit_economics(self) -> "DataFrame":
        """A new customer against SAC, with the margin taken after overheads and before them."""
        import pandas as pd

        return pd.DataFrame(self._new_customer()).rename_axis("measure")

    @property
    def by_tenure(self) -> "DataFrame":
        """Years left and value left: the mean, the median and the outer deciles."""
        return _frame(Tenure, self.committee.units.by_tenure())

    @property
    def tenure_bands(self) -> "DataFrame":
        """Today's customers and their customer equity, by how long they have stayed."""
        return _frame(Band, self.committee.units.bands())

    def lifetimes(self, tenure_months: int = 0) -> "DataFrame":
        """The exact distribution for one customer: each number of months left, its chance, and its present value."""
        import pandas as pd

        if tenure_months not in range(_OLDEST_MONTHS + 1):
            remedy = f"Give a whole number from 0 to {_OLDEST_MONTHS}."
            raise refusal("tenure_months", f"{tenure_months!r} is not a tenure.", remedy)
        valuation = self.committee.valuation
        shares = lifetime.survival(valuation, np.array([float(tenure_months)]))[0]
        worth = lifetime.residual_value(shares, lifetime.discounted_margin(valuation))
        return pd.DataFrame(
            {"chance": worth.chances, "value": worth.outcomes}, pd.RangeIndex(1, len(shares), name="months")
        )

    @property
    def less_churn(self) -> "DataFrame":
        """The gain from one point less churn, a year and a month."""
        return _frame(sensitivity.ChurnCut, self.committee.churn_cuts)

    @property
    def sources(self) -> "DataFrame":
        """Present values from existing customers down to equity, then the two sides of future customers."""
        import pandas as pd

        rows = [(key, line.label, self.committee.valuation.number(line)) for key, line in _SOURCES.items()]
        return pd.DataFrame(rows, columns=["source", "label", "value"]).set_index("source")

    @property
    def by_cohort(self) -> "DataFrame":
        """What each group of cohorts is worth, before overheads, tax and investment."""
        return _frame(CohortGroup, self.committee.cohorts)

    @property
    def scenarios(self) -> "DataFrame":
        """Base, bull, bear and your own. The operating figures are those of the fifth year."""
        return _frame(Scenario, self.committee.scenarios)

    @property
    def tornado(self) -> "DataFrame":
        """The value per share with each setting a step lower and a step higher, the widest swing first."""
        return _frame(sensitivity.Swing, self.committee.tornado)

    def two_way(self, down: str = "wacc", across: str = "churn_change") -> "DataFrame":
        """The value per share over any two of the tornado's settings."""
        import pandas as pd

        if not self.committee.has_value:
            return pd.DataFrame()
        found = drivers(self.committee.valuation)
        if down == across or not {down, across} <= found.keys():
            message = f"There is no table of {down} by {across} for this valuation."
            raise refusal("two_way", message, f"Choose two of {', '.join(found)}.")
        (table,) = sensitivity.two_way_tables(self.committee.valuation, [(found[down], found[across])])
        return pd.DataFrame(table.per_share, pd.Index(table.rows, name=down), pd.Index(table.columns, name=across))

    @property
    def implied(self) -> "DataFrame":
        """What the share price implies. Give `setting` its `value`, and the value per share is the price."""
        return _frame(Implied, self.committee.implied)

    @property
    def changes(self) -> Changes | None:
        """For a workbook, what its latest refit changed."""
        if self.book is None:
            return None
        from xlmodel.workbook.committee.changes import read_change

        change = read_change(self.book)
        return None if change is None else Changes(change)

    def to_dict(self) -> dict[str, Any]:
        committee, valuation, changed = self.committee, self.committee.valuation, self.changes
        two_way = [
            {"down": one.down.setting, "across": one.across.setting}
            | {"rows": one.rows, "columns": one.columns, "per_share": one.per_share}
            for one in committee.two_way
        ]
        return plain(
            {
                "unit_economics": {
                    "new_customer": self._new_customer(),
                    "by_tenure": _records(committee.units.by_tenure()),
                    "tenure_bands": _records(committee.units.bands()),
                    "less_churn": _records(committee.churn_cuts),
                },
                "sources": {key: valuation.figure(line) for key, line in _SOURCES.items()}
                | {"by_cohort": _records(committee.cohorts), "cohort_gap": cohort_gap(valuation, committee.cohorts)},
                "scenarios": _records(committee.scenarios),
                "tornado": _records(committee.tornado),
                "two_way": two_way,
                "implied": _records(committee.implied),
                "changes": changed and changed.to_dict(),
            }
        )

    def __repr__(self) -> str:
        names = (name for name in vars(Answers) if not name.startswith("_") and name != "book")
        return f"Answers for a committee: {', '.join(names)}"

    def _new_customer(self) -> dict[str, dict[str, float]]:
        return {name: asdict(self.committee.units.new_customer(overheads)) for name, overheads in _BASES.items()}


def what_changed(old: "Result", new: "Result") -> Changes:
    """Compare two results of `xlmodel.value` for one company, such as before and after a new quarter."""
    valuations = old.report.valuation, new.report.valuation
    earlier, later = (_lengthened(one, max(each.forecast.months for each in valuations)) for one in valuations)
    return Changes(changes.compare(changes.position_of(earlier), later))


def _lengthened(valuation: Valuation, months: int) -> Valuation:
    if valuation.forecast.months == months:
        return valuation
    return value_forecast(make_forecast(valuation.fit, months), valuation.settings)


def _records(rows: Sequence[Any]) -> list[dict[str, Any]]:
    return [asdict(row) for row in rows]


def _frame(kind: Any, rows: Sequence[Any]) -> "DataFrame":
    """Rows of one dataclass, indexed by its first field."""
    import pandas as pd

    names = [field.name for field in fields(kind)]
    return pd.DataFrame(_records(rows), columns=names).set_index(names[0])
