"""Rules for goals about numbers that linear arithmetic alone cannot close."""
