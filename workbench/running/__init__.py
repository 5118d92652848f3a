"""Executing notebooks with nobody watching, and publishing their pages in `reports/`."""
