"""The graph of goals and the search over it."""
