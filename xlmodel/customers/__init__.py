"""The firm-level model of McCarthy, Fader and Hardie (2016): survival, projection and fit."""
