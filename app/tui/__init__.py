"""The explorer, one pane to a file."""
