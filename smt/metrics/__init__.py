"""Scores for a system's output."""
