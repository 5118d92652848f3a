"""Changing a store: adding pages, redoing their records, and erasing."""
