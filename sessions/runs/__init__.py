"""Many attempts: targets, execution, resuming and statistics."""
