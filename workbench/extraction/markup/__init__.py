"""Each syntax, turned into the same JSON-LD-like data."""
