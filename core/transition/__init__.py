"""The transition model predicts what a tactic will do."""
