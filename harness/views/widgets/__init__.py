"""Widgets for Jupyter. Each opens with one line, such as `PatternLab(chat, config)`."""

from harness.views.widgets.always_lab import AlwaysLab
from harness.views.widgets.audit_browser import AuditBrowser
from harness.views.widgets.history_lab import HistoryLab
from harness.views.widgets.labeller import Labeller
from harness.views.widgets.pattern_lab import PatternLab
from harness.views.widgets.transcript import Transcript
from harness.views.widgets.tuner import Tuner

__all__ = ["AlwaysLab", "AuditBrowser", "HistoryLab", "Labeller", "PatternLab", "Transcript", "Tuner"]
