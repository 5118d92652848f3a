"""Which URLs are one product, for the rates and for the views over products."""

from duckdb import DuckDBPyConnection

RECOGNISED = "(status IN ('ok', 'quarantined', 'ambiguous') OR status = 'no_product' AND page_kind = 'product')"
NAMED = "host, market, product, source_url, title, sku, gtin14"  # how each view over products begins

# A product outlives its URL, so a break cannot hide behind new ones.
_SESSION = r"(?i)[?&;](?:[a-z]{0,5}sid|[a-z_-]*sess(?:ion)?[_-]?(?:id)?|zenid|ref|source|aff[a-z_]*|_|cb|ts)=[^&?]*"
_SPELLING = r"^\w+://(?:www\.)?|/(\?)|/$"

# Products that bear one key are the same if they follow each other. Those that began or lasted side by side are not.
_IN_TURN = """count(DISTINCT seen_in) = count(*)
    AND count(DISTINCT last_in) FILTER (last_in > seen_in) = count(*) FILTER (last_in > seen_in)"""
# A crawl may meet one page under several sessions, but a `sid` that tells titles apart is the product's own number.
_ONE_TITLE = "count(DISTINCT (seen_in, title)) = count(DISTINCT seen_in)"

# In order of trust: each key, and what must hold of the products that share it.
_KEYS = [
    ("hash(sessionless(url_key))", _ONE_TITLE),
    ("hash(host, storefront, sessionless(coalesce(canonical_url, url_key)))", _IN_TURN),
    ("if(sku IS NULL, NULL, hash(host, storefront, sku))", _IN_TURN),
    ("if(gtin IS NULL, NULL, hash(host, storefront, gtin))", _IN_TURN),
]

# A shop that moves its only storefront from `/` to `/en/` keeps its products.
_OF_SEVERAL_MARKETS = """
    SELECT host FROM (
        SELECT host, market, min(recognised_in) AS since, max(last_in) AS until FROM url_history
        WHERE recognised_in IS NOT NULL GROUP BY ALL)
    GROUP BY host HAVING count(market) > 1 OR count(*) > 1 AND (max(since) < min(until) OR max(since) = min(since))
"""

_JOIN = """
    UPDATE url_products SET product = joined.root FROM (
        SELECT unnest(list(product)) AS product, arg_min(product, (seen_in, product)) AS root
        FROM (
            SELECT product, min(seen_in) AS seen_in, max(last_in) AS last_in, min(title) AS title,
                arg_min(key_{number}, (seen_in, url_key)) AS key
            FROM url_products GROUP BY product)
        WHERE key IS NOT NULL GROUP BY key HAVING count(*) > 1 AND {condition}
    ) joined WHERE url_products.product = joined.product
"""

_URLS = f"""
    CREATE TEMP TABLE url_history AS
    SELECT host, url_key, max(market) AS market, min(period) FILTER ({RECOGNISED}) AS recognised_in,
        min(period) FILTER (status = 'no_product' AND page_kind NOT IN ('listing', 'article')) AS unrecognised_in,
        min(period) AS seen_in, coalesce(max(period) FILTER ({RECOGNISED}), seen_in) AS last_in,
        arg_min(nullif(canonical_url, url_key), fetched_at) FILTER ({RECOGNISED}) AS canonical_url,
        arg_min(if(sku IS NULL, NULL, hash(sku)), fetched_at) AS sku, arg_min(hash(title), fetched_at) AS title,
        arg_min(gtin::BIGINT, fetched_at) AS gtin
    FROM in_scope GROUP BY ALL
"""


def match_products(connection: DuckDBPyConnection) -> None:
    """From the view `in_scope`, of pages with a `period`, create two tables with a row for each URL.

    `url_history` says when it was seen, and `url_products` gives its `product`, a number.
    """
    connection.execute(_URLS)
    keys = ", ".join(f"{key} AS key_{number}" for number, (key, _) in enumerate(_KEYS))
    connection.execute(rf"""
        CREATE TEMP MACRO bare(url) AS regexp_replace(url, '{_SPELLING}', '\1', 'g');
        CREATE TEMP MACRO sessionless(url) AS
            bare(regexp_replace(regexp_replace(url, '{_SESSION}', '', 'g'), '^([^?&]*)&', '\1?'));
        CREATE TEMP TABLE url_products AS
        SELECT url_key, hash(bare(url_key)) AS product, seen_in, last_in, recognised_in, title, {keys}
        FROM (SELECT *, if(host IN ({_OF_SEVERAL_MARKETS}), market, NULL) AS storefront FROM url_history)
    """)
    for number, (_, condition) in enumerate(_KEYS):
        connection.execute(_JOIN.format(number=number, condition=condition))
