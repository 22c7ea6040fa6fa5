"""An audit's findings, plots and report."""
