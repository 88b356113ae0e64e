"""How far a forecast can be trusted: its record on the company's own past, and the range around it."""
