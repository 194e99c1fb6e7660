"""Filters pick which candidates Lean runs."""
