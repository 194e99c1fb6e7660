"""The explorer's themes and stylesheets."""
