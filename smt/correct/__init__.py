"""Spelling correction: what was meant is hidden, and what was typed is observed."""
