"""Comparisons, sweeps, suggestions and the config check, as DataFrames."""
