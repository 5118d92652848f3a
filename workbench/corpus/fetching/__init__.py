"""Collecting pages politely. docs/fetching.md states the rules."""

from workbench.corpus.fetching.runs import FetchSummary, Sample, fetch, sample_pages

__all__ = ["FetchSummary", "Sample", "fetch", "sample_pages"]
