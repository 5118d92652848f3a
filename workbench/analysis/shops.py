"""What each shop's pages gave, for shops that have no history to be judged against."""

from collections.abc import Mapping

import pandas as pd
from duckdb import DuckDBPyConnection

from workbench.model.urls import UNKNOWN_HOST
from workbench.model.warnings import MEANINGS
from workbench.settings import Settings

# What a page gave, worst first.
TROUBLES = ["disputed", "quarantined", "no_price", "failed"]
OUTCOMES = [*TROUBLES, "single_source", "confirmed", "other"]

_OUTCOMES = """
    WITH told AS (
        SELECT host, source_url, warnings, CASE
            WHEN role IN ('failed', 'gated') THEN 'failed'
            WHEN role = 'other' OR NOT sells_products THEN 'other'
            WHEN status = 'quarantined' THEN 'quarantined'
            ELSE if(price_minor IS NULL, 'no_price', coalesce(price_trust, 'single_source')) END AS outcome, CASE
            WHEN outcome = 'failed' THEN role
            WHEN outcome = 'disputed'
                THEN if(list_contains(warning_codes, 'price_mismatch'), 'price_mismatch', 'source_conflict')
            WHEN outcome IN ('quarantined', 'no_price') THEN null_reason
            WHEN outcome = 'other' AND status <> 'no_product' THEN 'not_for_sale' END AS reason
        FROM classified JOIN shops USING (host) WHERE week >= since AND week >= $first)
    SELECT host, outcome, reason, count(*) AS pages, min(source_url) AS example,
        arg_min(list_filter(warnings, lambda one: one.code = reason)[1].message, source_url) AS detail
    FROM told GROUP BY ALL ORDER BY host, pages DESC, outcome, reason
"""

_EXPLORE = "`workbench explore HOST` shows what the pages hold, and proposes settings."
_WHY = MEANINGS | {
    "failed": "The page failed to load, or is a block page",
    "gated": "The page is behind a paywall or login",
    "no_product_page": "None of the shop's pages is a product's",
    "no_url": "The page has no URL, so its shop is not known",
}
_NEXT = {
    "price_mismatch": 'Look at the page. Where it is right, set the site\'s `sources.price = ["visible"]`.',
    "source_conflict": "Look at the page, and put the right source first under the site's `sources`.",
    "missing_currency": "Set the site's `currency`: `workbench run triage` asks for each one.",
    "unknown_currency": "Set the site's `currency`, and list a wrong code under its `placeholders.currency`.",
    "ambiguous_number": "Set the site's `decimal_mark`.",
    "non_positive_price": "Look at the page: this is usually a price on request.",
    "failed": "Fetch these pages again.",
    "gated": "Leave these pages out.",
    "no_product_page": "Add pages of its products.",
    "no_url": "Run `workbench forget unknown`, and ingest them again with a manifest that gives their URLs.",
}


def shop_outcomes(connection: DuckDBPyConnection, since: Mapping[str, str], settings: Settings) -> pd.DataFrame:
    """The pages of some hosts, each from its given week on, by outcome and reason. Troubles say `why` and `next`."""
    rows = [(host, week, settings.site(host).sells_products) for host, week in since.items()]
    kinds = {"host": "str", "since": "str", "sells_products": "bool"}
    connection.register("shops", pd.DataFrame(rows, columns=list(kinds)).astype(kinds))
    found = connection.execute(_OUTCOMES, {"first": min(since.values(), default="9999")}).df()
    found = found.astype(dict.fromkeys(["host", "outcome", "reason", "example", "detail"], "str"))
    is_stray = (found["outcome"] == "other") & found["reason"].isna()
    reason = found["reason"].mask(is_stray.groupby(found["host"]).transform("all").astype(bool), "no_product_page")
    # No advice on a site's settings can be followed without its host.
    reason = reason.mask(reason.notna() & (found["host"] == UNKNOWN_HOST), "no_url")
    why = reason.map(_WHY).astype("str")
    return found.assign(reason=reason, why=why, next=reason.map(_NEXT).fillna(_EXPLORE).where(why.notna()))


def shop_counts(outcomes: pd.DataFrame) -> pd.DataFrame:
    """A row per shop, with its pages by outcome. Those with the most pages in trouble come first."""
    shops = outcomes.groupby(["host", "outcome"])["pages"].sum().unstack(fill_value=0)
    shops = shops.reindex(columns=OUTCOMES, fill_value=0).rename_axis(columns=None)
    usable = shops[["confirmed", "single_source", "disputed"]].sum(axis=1)
    products = usable + shops["quarantined"] + shops["no_price"]
    shops = shops.assign(pages=shops.sum(axis=1), product_pages=products, usable=usable)
    ranks = shops.assign(trouble=shops[TROUBLES].sum(axis=1), lacks=(usable == 0) & (products > 0))
    order = ranks.sort_values(["trouble", "disputed", "lacks", "product_pages"], ascending=False, kind="stable").index
    return shops.loc[order].reset_index()


def next_steps(outcomes: pd.DataFrame) -> pd.DataFrame:
    """A row per kind of trouble, the gravest first, with its `hosts` by the pages that have it."""
    troubles = outcomes.dropna(subset="why").sort_values("pages", ascending=False, kind="stable")
    steps = troubles.groupby(["outcome", "why", "next"], as_index=False).agg(
        pages=("pages", "sum"), hosts=("host", list)
    )
    steps = steps.sort_values("pages", ascending=False, kind="stable")
    return steps.sort_values("outcome", key=lambda names: names.map(OUTCOMES.index), kind="stable")
