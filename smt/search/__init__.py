"""The argmax."""
