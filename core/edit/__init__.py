"""Putting proofs into the user's files."""
