"""Plots, widgets and the report. They draw what `analysis` computes."""
