"""The plots, under their public name, so that `import harness.plots` works."""

from harness.views.plots import *  # noqa: F403
from harness.views.plots import __all__ as __all__
