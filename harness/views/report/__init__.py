"""The report: findings first, then the three analyses, then what was run."""

from harness.views.report.writing import write_report

__all__ = ["write_report"]
