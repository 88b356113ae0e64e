"""The customer-level model of Schweidel, Fader and Bradlow (2008): likelihood, fit, ET and DEV."""
