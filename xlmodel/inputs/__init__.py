"""Tables and settings to validated objects: the only package that knows about messy data."""
