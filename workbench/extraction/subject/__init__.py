"""From the graph to a `Reading`: which entity the page is about, and what the markup says of it."""
