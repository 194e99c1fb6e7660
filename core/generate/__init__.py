"""Generators propose tactics for a goal."""
