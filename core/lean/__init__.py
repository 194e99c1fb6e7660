"""Finding Lean, running it, and reading and writing its files."""
