"""All the constants of the predictive distribution. They are the same for every firm.

`benchmarks/coverage.py` measures how often the ranges hold with them. Sizes are standard deviations of logarithms.
"""

SEED = 0

# How far firms differ in what the filings say least about: the share who ever sign up, and retention's 1/r and c.
REACH, RETENTION_SPREAD, RETENTION_SHAPE = 0.35, 0.3, 0.15

# In judging how steady a firm is now, an error counts half after MEMORY months, and the usual as USUAL_WEIGHT months.
MEMORY, USUAL_WEIGHT = 24, 6
# The share of the fit's noise and drift that recurs. With all of it, 80% ranges hold about 85% of outcomes.
SHOCKS = 0.9
# Noise much above this, once taken out of logs, would lift the average draw above the forecast.
MOST_NOISE = 0.3
# The drift of churn that the filings do not show, as a multiple of the drift that the fit found in adds.
UNSEEN_CHURN_DRIFT = 2.0

# The model is never quite right, so adds, churn and ARPU each leave it at a yearly rate that wanders. That rate's
# size is a share of the firm's own drift, within the limits TREND. The half-lives are in months.
TREND_PER_DRIFT = 0.3
TREND = (0.01, 0.03)
GROWTH_HALF_LIFE, TREND_HALF_LIFE = 36, 240

# The usual surprise in a year's growth of ARPU. As shares of the firm's own: a quarter's noise, and a year's steps.
ARPU_SURPRISE = 0.03
ARPU_NOISE, ARPU_STEPS = 0.3, 0.8

# No draw strays further in logs. Where a forecast is next to zero, its response in proportion has no limit.
FURTHEST = 2.0
