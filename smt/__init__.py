"""Statistical translation, and whatever else came through a noisy channel."""

__version__ = "0.1.0"
