"""The plots, under their public name, so that `import harness.plots` works."""

from harness.views.auditing.plots import plot_audit
from harness.views.plots import plot_activation, plot_eagerness, plot_history, plot_patterns, plot_timeline
from harness.views.research import plot_gains

__all__ = [
    "plot_activation",
    "plot_audit",
    "plot_eagerness",
    "plot_gains",
    "plot_history",
    "plot_patterns",
    "plot_timeline",
]
