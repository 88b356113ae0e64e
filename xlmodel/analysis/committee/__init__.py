"""An investment committee's questions about a valuation. Every answer comes from its projection and its lines."""

from dataclasses import dataclass
from functools import cached_property

from xlmodel.analysis.committee import implied, scenarios, sensitivity, sources, unit_economics
from xlmodel.finance import value_lines
from xlmodel.finance.valuation import Valuation


@dataclass(frozen=True)
class Committee:
    """Each answer is computed when first asked for. A list is empty while there is no value."""

    valuation: Valuation

    @property
    def has_value(self) -> bool:
        return self.valuation.figure(value_lines.per_share) is not None

    @cached_property
    def units(self) -> unit_economics.UnitEconomics:
        return unit_economics.unit_economics(self.valuation)

    @cached_property
    def churn_cuts(self) -> list[sensitivity.ChurnCut]:
        return sensitivity.churn_cuts(self.valuation) if self.has_value else []

    @cached_property
    def cohorts(self) -> list[sources.CohortGroup]:
        return sources.cohort_groups(self.valuation) if self.has_value else []

    @cached_property
    def scenarios(self) -> list[scenarios.Scenario]:
        return scenarios.side_by_side(self.valuation)

    @cached_property
    def tornado(self) -> list[sensitivity.Swing]:
        return sensitivity.tornado(self.valuation) if self.has_value else []

    @cached_property
    def two_way(self) -> list[sensitivity.TwoWay]:
        if not self.has_value:
            return []
        return sensitivity.two_way_tables(self.valuation, sensitivity.usual_pairs(self.valuation))

    @cached_property
    def implied(self) -> list[implied.Implied]:
        return implied.implied_inputs(self.valuation) if self.has_value else []
