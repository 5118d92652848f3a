"""Tables that list pages: their columns, their cells and their rows."""
