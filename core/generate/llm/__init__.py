"""Language models that propose tactics or judge goals: local, or behind a server."""
