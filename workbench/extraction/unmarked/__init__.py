"""All that a page says without markup: what a visitor sees, its embedded state, its URL and configured selectors."""

from workbench.extraction.unmarked.prose import main_text
from workbench.extraction.unmarked.reader import read_unmarked
from workbench.extraction.unmarked.selectors import robust_selectors
from workbench.extraction.unmarked.stock import parse_stock

__all__ = ["main_text", "parse_stock", "read_unmarked", "robust_selectors"]
