"""WARC files: their records, where they can be split, and the pages in them."""
