"""The widgets for Jupyter, under their public name, so that `import harness.widgets` works."""

from harness.views.widgets import *  # noqa: F403
from harness.views.widgets import __all__ as __all__
