"""Which release of the harness this is."""


def installed_version() -> str:
    from importlib.metadata import version  # slow to import, and `--help` doesn't need it

    return version("group-chat-harness")
