"""The default generator: nearby proofs, retrieved lemmas and tactics made from the goal."""
