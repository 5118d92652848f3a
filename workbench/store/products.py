"""The views over products, not URLs, and which of a product's prices are sound. docs/prices.md has the rules.

A page's trust cannot see a break that moves the markup and the page alike. The product's past and its shop can."""

from pathlib import Path

from duckdb import DuckDBPyConnection

from workbench.model.codes import SOLD_OUT
from workbench.model.product_urls import COUNTRY, LOCALE
from workbench.store.identity import NAMED, RECOGNISED, match_products

# The alerts have these two limits too.
DEEPEST_SALE = 20  # as a factor, even with a list price to say so
ORDINARY = 1.06  # a price that moves by less has only been revised

_DEEPEST_UNMARKED = 5.3  # as a factor: a little over 80% off, with no former price shown
_NEAR = 1.25  # prices within this factor are alike
_RARE = 0.02  # of a shop's products
_MEETING = 4  # different prices that must meet in one before that is put down to a break
_STEEP = 3.4  # over 70% off, at which two are enough
_OUTLASTS, _LAPSE = 4, "INTERVAL 12 WEEK"  # a doubted price that outlasts the past so many times is taken for sound
_SETTLED = "INTERVAL 18 DAY"  # three weekly crawls, which outweigh a shop's first

_TRUSTED = "price_trust IN ('confirmed', 'single_source')"

# A price belongs to the market where its fetch ended.
_LANDED = rf"""coalesce(
    nullif(concat_ws('/',
        nullif(regexp_extract(lower(final_url), '^\w+://[^/]+/({LOCALE}(?:/{LOCALE})?)/', 1), ''),
        nullif(regexp_extract(lower(final_url), '{COUNTRY}', 1), '')), ''),
    market, nullif(regexp_extract(lower(final_url), '^\w+://(?:www\.)?([^/:?]+)', 1), host))"""

_PRICED_FETCHES = f"""
    CREATE TEMP VIEW priced_fetches AS
    SELECT * REPLACE (if(final_url IS NULL, market, {_LANDED}) AS market) FROM product_fetches WHERE {RECOGNISED};
    CREATE TEMP MACRO apart(one, other, factor) AS one > factor * other OR other > factor * one;
    CREATE TEMP MACRO is_among(amount, points) AS
        coalesce(list_bool_or([NOT apart(point, amount, {ORDINARY}) FOR point IN points]), false);
    CREATE TEMP MACRO is_sale(old, old_list, new, new_list) AS NOT apart(old, new, {DEEPEST_SALE})
        AND if(new < old, new_list >= 0.9 * old, new <= 1.1 * old_list);
    CREATE TEMP MACRO is_far(old, old_list, new, new_list) AS
        apart(old, new, {_DEEPEST_UNMARKED}) AND NOT is_sale(old, old_list, new, new_list)
"""

# A run is the fetches in a row that gave a product one price from one source.
_RUNS = f"""
    CREATE TEMP TABLE price_runs AS
    WITH priced AS (
        SELECT product, hash(host, market, currency) AS shop, hash(host) AS site, fetch_id, fetched_at,
            price_minor::DOUBLE AS amount, coalesce(list_price_minor, 0)::DOUBLE AS list, tax_included,
            hash(field_sources['price']) AS source, price_trust = 'confirmed' AS is_confirmed,
            if(markup_price IS NULL, NULL, list > amount AND markup_price > price) AS is_markup_struck,
            if(sku IS NULL, NULL, hash(sku)) AS item, hash(title) AS name
        FROM priced_fetches WHERE {_TRUSTED}
    ), starts AS (
        SELECT * EXCLUDE (item, name), lag((fetched_at, fetch_id)) OVER own AS fetch_before,
            coalesce(item <> lag(item) OVER own AND name <> lag(name) OVER own, false) AS is_other_item,
            max((fetched_at, fetch_id)) OVER (PARTITION BY product, shop) AS final_fetch
        FROM priced WINDOW own AS (PARTITION BY product, shop ORDER BY fetched_at, fetch_id)
        QUALIFY hash(amount, list, source, tax_included)
            IS DISTINCT FROM lag(hash(amount, list, source, tax_included)) OVER own
    )
    SELECT * EXCLUDE (fetch_before, final_fetch), row_number() OVER own AS number,
        date_trunc('week', fetched_at::DATE) AS crawl, first(fetched_at) OVER own AS first_at,
        coalesce(lead(fetch_before) OVER own, final_fetch)[1] AS last_at,
        coalesce(lead(fetch_before) OVER own, final_fetch)[2] AS last_id,
        lag(amount) OVER own AS previous, lead(amount) OVER own AS next, lead(fetched_at) OVER own AS next_at,
        coalesce(is_far(previous, lag(list) OVER own, amount, list), false) AS is_leap,
        coalesce(is_sale(previous, lag(list) OVER own, amount, list)
            AND (amount < previous OR amount >= 0.9 * lag(list) OVER own), false) AS is_on_sale,
        row_number() OVER (PARTITION BY product, shop, amount ORDER BY fetched_at, fetch_id) = 1 AS is_new_amount
    FROM starts WINDOW own AS (PARTITION BY product, shop ORDER BY fetched_at, fetch_id)
"""

# A shop's usual price is that of its first crawl, unless most of those prices leapt at once and stayed away. Its price
# points are those that a tenth of that crawl had.
_SHOPS = f"""
    CREATE TEMP TABLE shops AS
    WITH outlived AS (
        SELECT product, shop, arg_max(amount, number) AS later
        FROM price_runs SEMI JOIN (
            FROM price_runs WHERE number = 1 AND last_at - first_at < INTERVAL 6 DAY
                AND apart(amount, next, {_DEEPEST_UNMARKED})) USING (product, shop)
        WHERE fetched_at - first_at < {_SETTLED} + INTERVAL 1 WEEK
        GROUP BY product, shop HAVING count_if(is_leap) = 1 AND max(last_at - first_at) > {_SETTLED}
    )
    SELECT shop, 2 * count(later) FILTER (is_early) > count_if(is_early) AS began_broken, count(*) AS products,
        if(began_broken, quantile_disc(later, 0.5), quantile_disc(amount, 0.5) FILTER (is_early)) AS usual,
        list(DISTINCT amount) FILTER (is_early AND alike >= greatest(2, 0.1 * peers)) AS points
    FROM (
        SELECT *, crawl = min(crawl) OVER (PARTITION BY shop) AS is_early,
            count(*) OVER (PARTITION BY shop, crawl) AS peers, count(*) OVER (PARTITION BY shop, crawl, amount) AS alike
        FROM price_runs LEFT JOIN outlived USING (product, shop) WHERE number = 1)
    GROUP BY shop
"""

# A fee, a placeholder or another product's price gathers products that had nothing in common. In a shop with price
# points, several amounts gather as many. Where that is older than our data, it shows as they part.
_FLATS = f"""
    CREATE TEMP TABLE flat_runs AS
    WITH meetings AS (
        SELECT shop, crawl, true AS is_arrival, amount, previous AS other, fetched_at, last_at FROM price_runs
        WHERE number > 1 AND is_new_amount AND NOT is_on_sale
        UNION ALL
        SELECT shop, date_trunc('week', next_at::DATE), false, amount, next, fetched_at, last_at FROM price_runs
        WHERE number = 1 AND next <> amount
    ), flats AS (
        SELECT shop, amount, is_arrival, min(fetched_at) AS since, max(last_at) AS until,
            count(DISTINCT other) AS others, is_among(amount, points) AS is_point
        FROM meetings JOIN shops USING (shop) GROUP BY shop, crawl, is_arrival, amount, is_point
        QUALIFY others >= if(is_arrival AND min(other) > {_STEEP} * amount AND NOT is_point, 2, {_MEETING})
            AND others > 2 * coalesce(nth_value(others, 3) OVER (
                PARTITION BY shop, crawl, is_arrival ORDER BY others DESC
                ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING), 0)
            AND if(is_arrival, bool_or(apart(amount, other, {_NEAR})), apart(min(other), max(other), 2))
    )
    SELECT DISTINCT product, shop, amount FROM price_runs JOIN flats USING (shop, amount)
    WHERE fetched_at BETWEEN since AND until AND is_new_amount AND NOT is_on_sale AND (is_arrival OR next <> amount)
"""

# The products that leap in one crawl tell more than any one of them.
_LEAPS = f"""
    CREATE TEMP TABLE leaps AS
    SELECT shop, crawl, amount > previous AS is_rise, count(*) < greatest(2, {_RARE} * products) AS is_lone,
        apart(median(previous), usual, {_DEEPEST_UNMARKED})
            AND NOT apart(median(amount), usual, {_DEEPEST_UNMARKED}) AS is_homeward,
        bool_or(NOT apart(amount / previous, pow(10, round(log10(amount / previous))), {_NEAR})) AS is_slip
    FROM price_runs JOIN shops USING (shop)
    WHERE is_leap AND amount > 0 AND previous > 0 GROUP BY shop, crawl, is_rise, usual, products
"""

# Each run is held against the product's last sound one, so a break lasts until the price is back.
_DOUBTS = f"""
    CREATE TEMP TABLE judged_runs AS
    WITH RECURSIVE suspect AS MATERIALIZED (
        SELECT runs.*, flat_runs.amount IS NOT NULL AS is_flat,
            is_leap AND is_homeward AND (is_slip OR began_broken AND number = 2) AS is_repair,
            runs.amount = 10 * previous AND is_new_amount AS is_shifted,
            is_confirmed AND is_leap AND coalesce(is_lone, false) AS is_vouched, accepted.since AS accepted_since,
            is_among(runs.amount, points) AS is_point,
            {{amount: runs.amount, list: list, is_confirmed: is_confirmed, is_point: is_point, last_at: last_at}}
                AS state
        FROM price_runs runs
            SEMI JOIN (SELECT product, shop FROM price_runs WHERE is_leap UNION SELECT product, shop FROM flat_runs)
                USING (product, shop)
            JOIN shops USING (shop) LEFT JOIN flat_runs USING (product, shop, amount)
            LEFT JOIN leaps ON (leaps.shop, leaps.crawl, is_rise) = (runs.shop, runs.crawl, runs.amount > previous)
            LEFT JOIN accepted USING (site)
    ), walk(product, shop, number, is_sound, is_step, sound) AS (
        SELECT product, shop, number, NOT is_flat, true, if(is_flat, NULL, state) FROM suspect WHERE number = 1
        UNION ALL
        SELECT product, shop, number, is_sound, is_step, if(is_sound, state, sound)
        FROM (
            SELECT run.*, sound,
                coalesce(NOT is_far(sound.amount, sound.list, amount, list) OR is_point AND sound.is_point
                    OR is_vouched AND NOT is_shifted AND NOT apart(sound.amount, amount, {DEEPEST_SALE}),
                    true) AS is_step,
                coalesce(NOT is_flat AND (is_step OR is_repair OR is_vouched AND NOT sound.is_confirmed), false)
                    OR coalesce(last_at - sound.last_at > {_OUTLASTS} * (sound.last_at - first_at) AND (
                        last_at - sound.last_at > {_LAPSE} OR sound.last_at < accepted_since), false) AS is_sound
            FROM (SELECT product, shop, number + 1 AS number, sound FROM walk) JOIN suspect run
                USING (product, shop, number))
    )
    FROM walk
"""

# A product that is first seen during a break has no past of its own to be held against.
_SOUND_RUNS = f"""
    CREATE TEMP VIEW sound_runs AS
    WITH breaks AS (
        SELECT shop, usual, amount > sound.amount AS is_rise, min(fetched_at) AS since, max(last_at) AS until
        FROM price_runs JOIN judged_runs USING (product, shop, number) JOIN shops USING (shop)
        WHERE NOT is_sound AND NOT is_step GROUP BY shop, usual, products, is_rise, date_trunc('week', sound.last_at)
        HAVING count(DISTINCT product) >= greatest(2, {_RARE} * products)
    )
    SELECT runs.*, coalesce(is_step, true) AS is_step
    FROM price_runs runs LEFT JOIN judged_runs USING (product, shop, number)
        ANTI JOIN breaks ON breaks.shop = runs.shop AND first_at >= date_trunc('week', since)
            AND last_at < date_trunc('week', until) + INTERVAL 1 WEEK
            AND apart(amount, usual, {_DEEPEST_UNMARKED}) AND is_rise = (amount > usual)
    WHERE coalesce(is_sound, true)
"""

_CURRENT_PRICES = f"""
    WITH fetches AS (
        SELECT product, market, fetch_id, fetched_at, last_id IS NOT NULL AS is_sound,
            if({_TRUSTED} AND NOT is_sound, price, NULL) AS doubted
        FROM priced_fetches LEFT JOIN (
            SELECT arg_max(last_id, number) AS last_id FROM sound_runs GROUP BY product, shop) ON fetch_id = last_id
    ), chosen AS (
        SELECT arg_max(fetch_id, (is_sound, fetched_at, fetch_id)) AS fetch_id, bool_or(is_sound) AS is_sound,
            max(fetched_at) AS last_seen, arg_max_null(doubted, (fetched_at, fetch_id)) AS doubted_price
        FROM fetches GROUP BY product, market
        -- unless the shop's only storefront has moved, as from `/` to `/en/`
        QUALIFY market IS NOT NULL OR NOT coalesce(
            last_seen < min(min(fetched_at)) FILTER (market IS NOT NULL) OVER (PARTITION BY product), false)
    )
    SELECT {NAMED}, brand, if(is_sound, price, NULL) AS price, currency,
        if(is_sound OR NOT {_TRUSTED}, price_trust, 'disputed') AS price_trust, availability,
        if(is_sound, fetched_at, NULL) AS priced_at,
        floor((epoch(now()) - epoch(priced_at)) / 86400)::BIGINT AS age_days, last_seen, doubted_price, extra, page_key
    FROM priced_fetches JOIN chosen USING (fetch_id)
"""

# A price is held against the last from its own source, so a change during a break shows once the source is back.
# Markup that goes on stating the struck-out price only seems to have handed over to another source.
_PRICE_CHANGES = f"""
    WITH moves AS (
        SELECT product, shop, fetch_id, fetched_at, earlier[1] AS amount_before, earlier[2] AS before_at
        FROM (
            SELECT *, if(is_markup_struck::INT + lag(is_markup_struck::INT) OVER every > 0,
                lag((amount, last_at, tax_included)) OVER every, lag((amount, last_at, tax_included)) OVER own
            ) AS earlier
            FROM sound_runs WINDOW own AS (PARTITION BY product, shop, source ORDER BY number),
                every AS (PARTITION BY product, shop ORDER BY number))
        WHERE amount <> amount_before AND is_step AND NOT is_other_item AND fetched_at > before_at
            AND NOT apart(amount, amount_before, {DEEPEST_SALE}) AND coalesce(tax_included = earlier[3], true)
    ), changes AS (
        FROM moves  -- unless another source has told of it already
        WINDOW own AS (PARTITION BY product, shop ORDER BY fetched_at, fetch_id)
        QUALIFY coalesce(lag(fetched_at) OVER own <= before_at, true)
    )
    SELECT {NAMED}, week,
        (amount_before::BIGINT * pow(0.1, currency_exponent)::DECIMAL(5, 4))::DECIMAL(38, 8) AS price_before, price,
        currency, (price_minor - amount_before) / amount_before AS change, before_at,
        priced_fetches.fetched_at AS changed_at, price_trust, extra, page_key
    FROM priced_fetches JOIN changes USING (product, fetch_id)
"""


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
    "current_prices": _CURRENT_PRICES,
    "price_changes": _PRICE_CHANGES,
    "assortment_changes": _ASSORTMENT_CHANGES,
}


def _judge_prices(connection: DuckDBPyConnection, workspace: Path) -> None:
    """From the view `product_fetches`, create `priced_fetches` and `sound_runs`."""
    from workbench.store.acknowledgements import read_acknowledgements

    connection.execute("CREATE TEMP TABLE acknowledged (host VARCHAR, week VARCHAR)")
    for entry in read_acknowledgements(workspace):
        if not entry.until and entry.shares.keys() & {"price_jump", "price_change"}:
            connection.execute("INSERT INTO acknowledged VALUES (?, ?)", [entry.host, entry.week])
    connection.execute("""
        CREATE TEMP VIEW accepted AS
        SELECT hash(host) AS site, strptime(max(week) || '-1', '%G-W%V-%u') AS since FROM acknowledged GROUP BY host
    """)
    for statement in (_PRICED_FETCHES, _RUNS, _SHOPS, _FLATS, _LEAPS, _DOUBTS, _SOUND_RUNS):
        connection.execute(statement)


def create_product_views(connection: DuckDBPyConnection, query: str, workspace: Path) -> None:
    """Only those that the query names, since matching products reads every week."""
    named = [name for name in PRODUCT_VIEWS if name in query.lower()]
    if named:
        connection.execute("CREATE TEMP VIEW in_scope AS SELECT *, week AS period FROM stored.latest")
        match_products(connection)
        connection.execute(_FETCHES)
    if {"current_prices", "price_changes"} & {*named}:
        _judge_prices(connection, workspace)
    for name in named:
        connection.execute(f"CREATE VIEW {name} AS {PRODUCT_VIEWS[name]}")
