"""From customers to value: ARPU, cash-flow lines, valuation and lifetime value."""
