"""Which Lean checks a file: finding or installing it, asking Lake, and compiling the worker for it."""
