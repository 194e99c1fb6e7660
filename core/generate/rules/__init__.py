"""The built-in generator: rules that make tactics from the goal and from what is known. See `table.py`."""
