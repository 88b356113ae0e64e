"""Questions asked of a valuation: accuracy, uncertainty, sensitivities and what changed."""
