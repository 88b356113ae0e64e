"""The .xlam file: its VBA, its ribbon, and putting it where Excel loads it."""
