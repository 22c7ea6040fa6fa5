"""Errors about the user's input. The command line prints these without a traceback."""


class HarnessError(Exception):
    """Something in the user's input is wrong. The message says where, and what to do.

    Example:
        >>> try:
        ...     harness.replay("family", profile="last year's")
        ... except harness.HarnessError as error:
        ...     print(error)
        There is no profile "last year's". Give a release, ...
    """


class DatasetError(HarnessError):
    """A chat, or a file of labels, can't be read."""


class ConfigError(HarnessError):
    """A gateway config can't be read."""


class PatternError(HarnessError):
    """A mention pattern can't be evaluated exactly as the gateway would."""


class ResponderError(HarnessError):
    """A responder gave no usable answer."""
