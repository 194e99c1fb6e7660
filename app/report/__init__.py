"""Reports on runs, for the terminal and as a page."""
