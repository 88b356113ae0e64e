"""The Python interface: paths and frames in, results out."""
