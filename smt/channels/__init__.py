"""Channels P(x|t): how the hidden became the observed."""
