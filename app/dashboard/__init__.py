"""The progress of a run, as lines for a log or as a live view."""
