"""The views over products, not URLs. docs/prices.md has their rules."""

from pathlib import Path

from duckdb import DuckDBPyConnection

from workbench.model.codes import SOLD_OUT
from workbench.store.identity import NAMED, RECOGNISED, match_products
from workbench.store.prices import CURRENT_PRICES, PRICE_CHANGES, judge_prices

_MANY = 5  # products that must fare alike before that is put down to a break
_SAME_CRAWL = 0.8  # the least share of each other's products in two crawls that cover the same ground
_NEARLY_ALL = 0.9  # of a crawl's products

# Each view sorts only numbers, and then looks up the text of the few fetches that it keeps.
_FETCHES = """
    CREATE TEMP VIEW product_fetches AS
    SELECT pages.*, product, hash(page_key) AS fetch_id, hash(host, market) AS shop
    FROM pages JOIN url_products USING (url_key)
"""

_GONE = """http_status IN (404, 410) OR page_kind = 'not_found'
    OR final_url IS NOT NULL AND page_kind IN ('home', 'listing')"""

_ASSORTMENT_CHANGES = f"""
    WITH fetches AS (  -- a crawl is a shop's week, known by its Monday
        SELECT shop, product, date_trunc('week', fetched_at::DATE)::DATE AS crawl, fetch_id, fetched_at,
            {RECOGNISED} AS is_listed, coalesce({_GONE}, false) AS is_gone,
            availability IN {sorted(SOLD_OUT)} AS is_sold_out, hash(field_sources['availability']) AS stock_source
        FROM product_fetches SEMI JOIN (
            SELECT product FROM url_products WHERE recognised_in IS NOT NULL) USING (product)
    ), states AS MATERIALIZED (  -- a failed or unreadable page says nothing of the product
        SELECT shop, product, crawl, fetch_id, fetched_at, is_listed, is_sold_out, stock_source,
            lag(crawl) OVER own AS crawl_before, lead(crawl) OVER own AS crawl_after,
            lag(is_listed) OVER own AS was_listed,
            lag(if(is_listed, fetch_id, NULL) IGNORE NULLS) OVER own AS last_listing,
            lag(is_sold_out IGNORE NULLS) OVER own AS was_sold_out,
            lag(if(is_sold_out IS NULL, NULL, stock_source) IGNORE NULLS) OVER own AS source_before
        FROM fetches WHERE is_listed OR is_gone
        WINDOW own AS (PARTITION BY product ORDER BY fetched_at, is_listed, fetch_id)
    ), asked AS (
        SELECT product, min(crawl) AS first_asked, max(crawl) AS last_asked FROM fetches GROUP BY product
    ), sizes AS (
        SELECT shop, crawl, count(DISTINCT product) AS products, lag(crawl) OVER own AS previous,
            lag(products) OVER own AS products_before, count(*) FILTER (was_listed AND NOT is_listed) AS gone,
            count(*) FILTER (is_sold_out AND NOT was_sold_out) AS emptied, avg(is_sold_out::INT) AS sold_out_share,
            lead(products) OVER own AS products_after
        FROM states GROUP BY shop, crawl WINDOW own AS (PARTITION BY shop ORDER BY crawl)
    ), crawls AS (
        SELECT sizes.*, gone >= {_MANY} AND 2 * gone > products AS is_broken,
            emptied >= {_MANY} AND 2 * emptied > products AND sold_out_share >= {_NEARLY_ALL} AS is_stock_broken,
            coalesce(kept >= {_SAME_CRAWL} * greatest(products, products_before), false) AS is_like_previous,
            is_like_previous OR kept >= {_SAME_CRAWL} * products_before
                AND lag(is_like_previous) OVER (PARTITION BY shop ORDER BY crawl) AS shows_arrivals,
            is_like_previous AND (products >= products_before OR products_after IS NOT NULL
                AND least(products, products_after) >= {_NEARLY_ALL} * products_before) AS shows_departures
        FROM sizes LEFT JOIN (
            SELECT shop, crawl, crawl_before AS previous, count(*) AS kept FROM states GROUP BY ALL
        ) USING (shop, crawl, previous)
    ), shown AS (
        SELECT product, crawl, fetched_at, if(is_listed, fetch_id, last_listing) AS fetch_id, CASE
            WHEN was_listed AND NOT is_listed THEN if(is_broken, NULL, 'left')
            WHEN is_listed AND last_listing IS NULL
                THEN if(NOT was_listed OR shows_arrivals AND crawl = first_asked, 'arrived', NULL)
            WHEN is_listed AND NOT was_listed THEN 'returned'
            WHEN is_sold_out <> was_sold_out AND stock_source = source_before
                THEN if(is_sold_out, if(is_stock_broken, 'break', 'sold_out'), 'back_in_stock')
            END AS event, if(was_listed IS NULL, 'crawl', 'page') AS seen_by
        FROM states JOIN crawls USING (shop, crawl) JOIN asked USING (product)
        WHERE was_listed IS DISTINCT FROM is_listed OR is_sold_out <> was_sold_out
    ), events AS (
        SELECT crawl, fetch_id, event, seen_by FROM (
            SELECT *, lag(event) OVER (PARTITION BY product ORDER BY fetched_at, event = 'returned') AS event_before
            FROM shown WHERE event IS NOT NULL)
        WHERE CASE event WHEN 'returned' THEN event_before = 'left'
            WHEN 'back_in_stock' THEN event_before IS DISTINCT FROM 'break' ELSE event <> 'break' END
        UNION ALL
        SELECT crawls.crawl, fetch_id, 'left', 'crawl'
        FROM states JOIN asked USING (product) JOIN crawls ON crawls.shop = states.shop AND previous = states.crawl
        WHERE is_listed AND crawl_after IS NULL AND last_asked = states.crawl AND shows_departures
    )
    SELECT {NAMED}, strftime(crawl, '%G-W%V') AS week, event, seen_by, page_key
    FROM product_fetches JOIN events USING (fetch_id)
"""

PRODUCT_VIEWS = {
    "current_prices": CURRENT_PRICES,
    "price_changes": PRICE_CHANGES,
    "assortment_changes": _ASSORTMENT_CHANGES,
}


def create_product_views(connection: DuckDBPyConnection, query: str, workspace: Path) -> None:
    """Only those that the query names, since matching products reads every week."""
    named = [name for name in PRODUCT_VIEWS if name in query.lower()]
    if named:
        connection.execute("CREATE TEMP VIEW in_scope AS SELECT *, week AS period FROM stored.latest")
        match_products(connection)
        connection.execute(_FETCHES)
    if {"current_prices", "price_changes"} & {*named}:
        judge_prices(connection, workspace)
    for name in named:
        connection.execute(f"CREATE VIEW {name} AS {PRODUCT_VIEWS[name]}")
