"""The Lean worker: its protocol, running tactics, and the check of a proof."""
