"""The errors that a user can put right. Each message is one line that names the cause."""


class SmtError(Exception):
    """The base of every error that `smt` raises on purpose."""


class InputError(SmtError, ValueError):
    """A file, a text or a setting cannot be used as it is."""


class ModelError(SmtError):
    """A model folder cannot be opened or written."""


class MissingExtraError(SmtError):
    """A feature needs an optional part of the package."""

    def __init__(self, feature: str, extra: str) -> None:
        super().__init__(
            f'{feature} needs the {extra} extra: run pip install ".[{extra}]" in the smt checkout'
        )


def require_range(name: str, value: float, low: float, high: float) -> None:
    """Refuse a setting outside low..high, both included. NaN is outside every range."""
    if not low <= value <= high:
        raise InputError(f"{name} must be from {low:,} to {high:,}, not {value}")
