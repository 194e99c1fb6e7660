"""The service behind the explorer: its process, its protocol and the client that drives it."""
