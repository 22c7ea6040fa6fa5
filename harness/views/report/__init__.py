"""The report: what to know first, what to do, the findings, the evidence, and what was run."""

from harness.views.report.writing import write_report

__all__ = ["write_report"]
