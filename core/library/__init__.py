"""What is known at a hole: the index of lemmas, and the proofs nearby and imported."""
