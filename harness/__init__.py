"""Replay group chats through the OpenClaw gateway's WhatsApp group pipeline, and tune its config.

Names are imported on first use, so that the command line starts fast.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from harness.chats.dataset import Dataset as Dataset
    from harness.chats.loading import load_dataset as load_dataset
    from harness.config import Config as Config
    from harness.config import load_config as load_config
    from harness.errors import HarnessError as HarnessError
    from harness.patterns import Pattern as Pattern
    from harness.pipeline.costs import CostModel as CostModel
    from harness.pipeline.turn import Answer as Answer
    from harness.pipeline.turn import Turn as Turn
    from harness.responders.baseline import BaselineResponder as BaselineResponder
    from harness.responders.recorded import RecordedResponder as RecordedResponder
    from harness.runs.replayer import replay as replay
    from harness.runs.run import Run as Run
    from harness.runs.run import load_run as load_run

_HOMES = {
    "Answer": "pipeline.turn",
    "BaselineResponder": "responders.baseline",
    "Config": "config",
    "CostModel": "pipeline.costs",
    "Dataset": "chats.dataset",
    "HarnessError": "errors",
    "Pattern": "patterns",
    "RecordedResponder": "responders.recorded",
    "Run": "runs.run",
    "Turn": "pipeline.turn",
    "load_config": "config",
    "load_dataset": "chats.loading",
    "load_run": "runs.run",
    "replay": "runs.replayer",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'harness' has no attribute {name!r}")
    return getattr(import_module(f"harness.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
