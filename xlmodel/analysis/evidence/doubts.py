"""All the constants of the predictive distribution. They are the same for every firm."""

SEED = 0
PARAMETERS = 1.0
NOISE = 1.0
DRIFT = 1.0
TREND_PER_DRIFT = (0.3, 0.2)
LEAST_TREND = (0.01, 0.01)
TREND_HALF_LIFE = 36
ARPU_SURPRISE = (0.03, 1)
USUAL_ARPU_GROWTH = 0.02
ARPU_MEMORY = 24
ARPU_PARTS = (0.35, 0.7, 1.0)
