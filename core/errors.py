"""Errors that a user can mend. Lean refusing a tactic is not one: that is an `Outcome`."""


class Prover3DError(Exception):
    """Something stops the work. The message names the cause and the remedy."""


class LoadError(Prover3DError):
    """One file cannot be read or loaded. Others may still be."""
