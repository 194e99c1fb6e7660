"""Rules for goals about programs: unfolding, case splits and induction."""
