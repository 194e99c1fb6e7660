"""Fitting a transition model to recorded attempts. `loop.py` is the way in. It needs the `torch` extra."""
