"""What is remembered of the whole config, once all that the pipeline doesn't use has been dropped."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from harness.config.places import Place
from harness.config.prices import ModelPrices
from harness.config.validation import Verdicts


@dataclass(frozen=True, slots=True)
class Origin:
    """Names of keys, verdicts, a version, and the names and prices of models. It has no other value."""

    written_by: str | None = None  # the release
    places: Mapping[str, Place | None] = field(default_factory=dict)
    verdicts: Verdicts = field(default_factory=dict)
    models: Mapping[str | None, str] = field(default_factory=dict)
    prices: Mapping[str, ModelPrices] = field(default_factory=dict)
