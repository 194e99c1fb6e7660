"""Work that is kept: records of attempts, and runs of many."""
