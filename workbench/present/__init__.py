"""DataFrames to charts and tables, and notebooks to HTML."""
