"""What can be wrong with a page. A rate is the share of pages that meet a metric's condition."""

from typing import NamedTuple, get_args

from workbench.model.warnings import WarningCode

WARNING_CODES: tuple[str, ...] = get_args(WarningCode)
FIELD_PREFIX = "unstructured_"
MISSING_PRODUCTS = "missing_products"


class Metric(NamedTuple):
    condition: str  # SQL over a row of `pages`
    predicate: str  # completes "40% of pages ..."


# Gravest first: of the rates that one incident moved, the first names it.
METRICS: dict[str, Metric] = {
    "failed": Metric("status = 'failed'", "fail to load"),
    "gated": Metric("status = 'gated'", "are behind a paywall or login"),
    "null_price": Metric("null_reason IS NOT NULL", "have no usable price"),
    "markup_null_price": Metric("markup_null_reason IS NOT NULL", "have no usable price in their markup"),
    "mismatch": Metric(
        "list_contains(warning_codes, 'price_mismatch')", "show a price that differs from their markup's"
    ),
    "quarantined": Metric("status = 'quarantined'", "are quarantined"),
    **{
        code: Metric(f"list_contains(warning_codes, '{code}')", f"have the warning {code}")
        for code in WARNING_CODES
        if code != "price_mismatch"
    },
}
ANY_WARNING = "len(warning_codes) > 0"
# The amount that a mismatch accuses.
STATED_PRICE = "if(field_sources['price'] = 'visible', coalesce(markup_price, price), price)"

ACCESS_METRICS = ("failed", "gated")
PRICE_METRICS = ("null_price", "markup_null_price", "mismatch", "quarantined")
# These say that the markup is untidy. While no value is lost, their rise is a note.
STRUCTURE_WARNINGS = ("invalid_json", "unresolved_reference", "conflicting_definition", "invalid_structure")


def pages_behind(metric: str) -> str:
    """The count that a rate is a share of."""
    return "pages_tried" if metric in ACCESS_METRICS else "pages"


def predicate(metric: str) -> str:
    """What is wrong with the pages, to follow "40% of pages"."""
    if metric.startswith(FIELD_PREFIX):
        return f"lack a structured {metric.removeprefix(FIELD_PREFIX)}"
    if metric.endswith("_change"):
        return f"changed their {metric.removesuffix('_change')}"
    others = {"price_jump": "jumped in price by a common factor", MISSING_PRODUCTS: "did not arrive as products"}
    return others.get(metric) or METRICS[metric].predicate


_RATE_NAMES = {
    "coverage": "Structured coverage",
    "completeness": "Completeness",
    "null_price": "Null price, after fallbacks",
    "markup_null_price": "Null price, markup alone",
    "confirmed": "Confirmed prices",
    "warnings": "Warning rate",
    "quarantined": "Quarantined",
    "mismatch": "Price mismatch",
    "failed": "Failed",
    "gated": "Gated",
    "silent": "Usual pages that did not come",
    "price_jump": "Prices off by a common factor",
    "currency_change": "Prices in another currency",
    MISSING_PRODUCTS: "Product pages missing",
}


def rate_name(metric: str) -> str:
    """
    >>> rate_name("gated"), rate_name("invalid_gtin"), rate_name("sku_change"), rate_name("null_price_no_markup")
    ('Gated', 'Warning invalid_gtin', 'Products whose sku is off', 'null_price_no_markup')
    """
    if (code := metric.removeprefix("warning_")) in WARNING_CODES:
        return f"Warning {code}"
    field = metric.removesuffix("_change")
    return _RATE_NAMES.get(metric, metric if field == metric else f"Products whose {field} is off")
