"""Questions about stored pages, narrowed to some hosts and weeks, a rate and a URL. Each answer is a DataFrame."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cached_property
from typing import Any
from urllib.parse import unquote

import pandas as pd

from workbench.analysis.findings import Finding
from workbench.analysis.metrics import ACCESS_METRICS, MISSING_PRODUCTS, WARNING_CODES
from workbench.analysis.pages import classify_pages, failing_pages, named_rate
from workbench.analysis.rates import SECTION, pooled
from workbench.analysis.review import WeeklyReview, reviewing
from workbench.analysis.shapes import changed_paths
from workbench.analysis.values import all_watched_fields, text_of
from workbench.errors import UsageError
from workbench.exploration.page import Extraction
from workbench.exploration.sample import kept_pages
from workbench.model.url_secrets import without_secrets
from workbench.model.urls import bare_url, is_web_url, named_host
from workbench.model.weeks import named_week, shift_week, week_of
from workbench.present.html import callout, join, muted, tag
from workbench.running import tell
from workbench.store import EmptyStore
from workbench.store.products import ORDINARY
from workbench.wording import listed, suggestion
from workbench.workspace import Workspace

MAIN_RATES = ("null_price", "failed", "mismatch", "markup_null_price", "quarantined", "warnings", "coverage")
_MOST_WEEKS = 52  # of a trend
_PILE = 0.9  # the share of pages that are their URL's first

# The first half lets DuckDB skip other hosts' rows unread.
_OF_HOST = "host = coalesce($host, host) AND (len($hosts::VARCHAR[]) = 0 OR list_contains($hosts, host))"

_STORED_WEEKS = f"""
    SELECT week, count(*) AS pages, count(*) FILTER (is_new) AS new_urls
    FROM (SELECT week, week = min(week) OVER (PARTITION BY hash(url_key)) AS is_new FROM latest WHERE {_OF_HOST})
    GROUP BY week ORDER BY week
"""

_LAST_WEEK = "SELECT coalesce(max(week), '') AS week FROM pages WHERE week <= $now"

_SPELLINGS = f"""SELECT host, url_key, arg_max(source_url, fetched_at) AS url FROM pages
    WHERE {_OF_HOST} AND contains(url_key, $part) GROUP BY ALL ORDER BY max(fetched_at) DESC, url_key"""

_PAGES = f"""
    SELECT host, source_url AS url, week, status,
        coalesce(if(status IN ('failed', 'ambiguous'), status_reason, null_reason), markup_null_reason) AS reason,
        price, displayed_price, currency, price_trust, field_sources['price'] AS price_source,
        warning_codes AS warnings, page_key
    FROM latest WHERE {_OF_HOST} AND week BETWEEN $first AND $last AND page_key IN (SELECT unnest($keys::VARCHAR[]))
    QUALIFY week = max(week) OVER (PARTITION BY url_key) ORDER BY week DESC, url
"""

_LAST_CHOSEN = "week = ANY($weeks::VARCHAR[]) QUALIFY week = max(week) OVER (PARTITION BY url_key)"

_SEGMENTS = f"""
    SELECT host, coalesce(platform, 'unknown') AS platform, '/' || regexp_extract(url_key, '{SECTION}', 1) AS section,
        count(*) AS pages, count(*) FILTER (page_key IN (SELECT unnest($keys::VARCHAR[]))) AS behind
    FROM (FROM classified WHERE {_OF_HOST} AND {_LAST_CHOSEN}) WHERE list_contains($roles, role)
    GROUP BY ALL ORDER BY ALL
"""

_KEYS = f"SELECT source_url AS url, fetched_at, page_key FROM latest WHERE {_OF_HOST} AND week = ANY($weeks::VARCHAR[])"

_MOVED = f"""
    WITH stated AS (
        SELECT url_key, page_key, week, {{value}} AS value, price::DOUBLE AS amount
        FROM stored.latest WHERE {_OF_HOST} AND week IN ($before, $after))
    SELECT new.page_key, old.value AS before, new.value AS after FROM stated old JOIN stated new USING (url_key)
    WHERE old.week = $before AND new.week = $after AND old.value <> new.value AND {{condition}}
"""

# Of products that did not come again, all there is to see is their last page.
_GONE = f"""
    SELECT page_key FROM latest WHERE {_OF_HOST} AND week IN ($before, $after) AND page_kind = 'product'
    QUALIFY max(week) OVER (PARTITION BY url_key) < $after
"""

_HISTORY = """
    SELECT week, fetched_at, status, price, price_minor, currency, displayed_price,
        field_sources['price'] AS price_source, availability, warning_codes AS warnings, page_key
    FROM pages WHERE url_key IN (SELECT unnest($url_keys::VARCHAR[])) ORDER BY fetched_at
"""

_CHANGES = f"""
    WITH stated AS (
        SELECT url_key, source_url, week, status, price, currency, field_sources['price'] AS source,
            price::DOUBLE AS amount
        FROM stored.latest WHERE {_OF_HOST} AND week IN ($before, $after))
    SELECT new.source_url AS url, old.status AS status_before, new.status AS status_after,
        old.source AS source_before, new.source AS source_after,
        old.price || coalesce(' ' || old.currency, '') AS price_before,
        new.price || coalesce(' ' || new.currency, '') AS price_after,
        if(old.currency = new.currency, new.amount / nullif(old.amount, 0), NULL) AS price_ratio
    FROM stated old JOIN stated new USING (url_key)
    WHERE old.week = $before AND new.week = $after
        AND (old.status, old.source, old.amount, old.currency)
            IS DISTINCT FROM (new.status, new.source, new.amount, new.currency)
    ORDER BY old.status = new.status, abs(ln(nullif(price_ratio, 0))) DESC, url
"""

# Prices spread by factors, so distance is measured in logarithms, and by medians, which an outlier cannot drag.
_OUTLIERS = f"""
    WITH priced AS (
        SELECT host, url_key, source_url, title, week, price, currency, price::DOUBLE AS amount
        FROM latest WHERE {_OF_HOST} AND price_minor > 0 AND week <= $week
    ), own AS (
        SELECT url_key, currency, median(amount) AS own_median FROM priced WHERE week < $week GROUP BY ALL
    ), peers AS (
        SELECT host, currency, median(amount) AS host_median, mad(ln(amount)) AS spread
        FROM priced WHERE week = $week GROUP BY ALL HAVING count(*) >= 5
    )
    SELECT source_url AS url, title, price, currency, own_median, host_median, CASE
        WHEN abs(ln(amount / own_median)) >= ln(4) THEN 'far from its own earlier prices'
        WHEN abs(ln(amount / host_median)) >= greatest(ln(10), 5 * spread) THEN 'far from the other products'
        END AS why
    FROM priced LEFT JOIN own USING (url_key, currency) LEFT JOIN peers USING (host, currency)
    WHERE week = $week AND why IS NOT NULL
    ORDER BY abs(ln(amount / coalesce(own_median, host_median))) DESC, url
"""

_DUPLICATES = f"""
    SELECT host, identifier, value, count(*) AS pages, count(DISTINCT title) AS titles,
        list(source_url ORDER BY source_url)[:5] AS urls
    FROM (SELECT host, source_url, title, sku, gtin FROM latest WHERE {_OF_HOST} AND week = $week)
        UNPIVOT (value FOR identifier IN (sku, gtin))
    GROUP BY ALL HAVING count(*) > 1 ORDER BY titles DESC, pages DESC, host, identifier, value
"""

_QUARANTINE = f"""
    SELECT source_url AS url, null_reason AS reason, provenance['price'].raw AS raw_price, displayed_price,
        field_sources['price'] AS price_source, fetched_at
    FROM (FROM latest WHERE {_OF_HOST} AND {_LAST_CHOSEN}) WHERE status = 'quarantined' ORDER BY reason, url
"""


class Investigation:
    """Whatever is left empty is chosen from the data: all hosts, the last two weeks, the worst rate, its first page."""

    def __init__(self, workspace: Workspace, host: str = "", weeks: str = "", warning: str = "", url: str = "") -> None:
        self.workspace = workspace
        self._store = workspace.store if workspace.store.exists() else EmptyStore(workspace.store.path)
        self.hosts = list(dict.fromkeys(named_host(name) for name in re.split(r"[,;\s]+", host) if name))
        self._url = self._whole(url) if url.strip() else ""
        self.hosts = self.hosts or ([named_host(self._url)] if self._url else [])
        self._warning = self._named_metric(warning) if warning.strip() else ""
        asked = sorted({named_week(week) for week in re.split(r"[,;\s]+|\.\.", weeks) if week not in ("", "all")})
        self._until = max(asked, default="")
        stored = self._ask(_STORED_WEEKS)
        self.stored_weeks: list[str] = list(stored["week"])
        first, last = (asked[0], asked[-1]) if asked else ("", week_of(datetime.now(UTC)))
        chosen = [week for week in self.stored_weeks if first <= week <= last]
        # In a pile of saved pages no week repeats another, so the last two would leave most of it out.
        is_pile = stored["new_urls"].sum() >= _PILE * stored["pages"].sum()
        self.weeks = chosen if weeks.strip() or is_pile else chosen[-2:]  # those with pages
        self.last_week = self.weeks[-1] if self.weeks else ""
        earlier = [week for week in self.stored_weeks if week < self.last_week]
        self.first_week = self.weeks[0] if len(self.weeks) > 1 else earlier[-1] if earlier else self.last_week
        self._reach = f"{stored['pages'][stored['week'].isin(self.weeks)].sum():,} of {stored['pages'].sum():,} pages"
        self._cautions = list(self._what_is_absent())
        for caution in self._cautions:
            tell(caution)

    @property
    def host(self) -> str | None:
        """The host, where there is just one."""
        return self.hosts[0] if len(self.hosts) == 1 else None

    def _repr_html_(self) -> str:
        title = tag("h1", f"Investigating {listed(self.hosts, 3) or 'all hosts'}")
        weeks = " to ".join(dict.fromkeys([self.first_week, self.last_week]))
        cautions = (callout(caution, tone="warn") for caution in self._cautions)
        return join(
            title, muted(f"{weeks} · {self._reach} · {self.rate}") if self.weeks else None, cautions
        )._repr_html_()

    def _what_is_absent(self) -> Iterator[str]:
        known = list(self.sql("SELECT DISTINCT host FROM pages")["host"]) if self.hosts else []
        if not self.weeks:
            stored = self.stored_weeks
            why = f"Those stored run from {stored[0]} to {stored[-1]}." if stored else f"Looked in {self._store.path}."
            yield f"No pages fit this selection. {why}"
        for host in (host for host in self.hosts if known and host not in known):
            yield f"{host} is not in the store" + (f"; {close}" if (close := suggestion(host, known)) else ".")
        if self.weeks and self._url and not (self.history()["week"] <= self.last_week).any():
            yield f"The store has no fetch of {self._url} up to {self.last_week}."

    def _named_metric(self, text: str) -> str:
        """A column of the rates, or what only a finding is about."""
        changes = (f"{field}_change" for field in all_watched_fields(self.workspace.settings))
        if text.strip() in {"price_jump", "silent", MISSING_PRODUCTS, *changes}:
            return text.strip()
        name = named_rate(text)
        return f"warning_{name}" if name in WARNING_CODES else name

    def _whole(self, url: str) -> str:
        """A URL as it was stored, also from one without its scheme, or from a path as tables print it."""
        url = without_secrets(url.strip())
        if self.hosts and not url.startswith("/") and (other := named_host(url)) not in self.hosts:
            raise UsageError(
                f"{url} is a page of {other}, not of {listed(self.hosts)}; change or empty `url` or `host`"
            )
        stored = self._spellings(url)
        if stored["host"].nunique() > 1:
            raise UsageError(f"{url} is a page of {listed(sorted(set(stored['host'])), 3)}; name its `host`")
        if stored["url_key"].map(_path).nunique() > 1:
            raise UsageError(f"several URLs begin like {url}; copy the link's address")
        if len(stored):
            return str(stored["url"].iloc[0])
        if url.startswith("/") and not self.host:
            raise UsageError(f"no stored page has the path {url}")
        return f"https://{self.host}{url}" if url.startswith("/") else _with_scheme(url)

    def _spellings(self, url: str) -> pd.DataFrame:
        """The stored URLs that differ from it at most by scheme, `www.`, port, escapes and the last slash."""
        path = _path(url if not url.startswith("/") else f"any{url}")
        # Stored URLs escape some characters and not others, so only a plain part can narrow the search.
        stored = self._ask(_SPELLINGS, part=max(re.findall("[A-Za-z0-9-]*", path), key=len))
        is_same = stored["url_key"].map(_path) == path
        if url.endswith("…"):  # as a table cuts it short
            is_same = stored["url"].map(lambda whole: url[:-1] in unquote(whole)).astype(bool)
        return stored[is_same if url.startswith("/") else is_same & (stored["host"] == named_host(url))]

    def sql(self, query: str, **parameters: Any) -> pd.DataFrame:
        """Query the store's views. Values are passed as `$name` parameters."""
        return self._store.query(query, parameters)

    @cached_property
    def review(self) -> WeeklyReview:
        """Of the last week that was asked for, which a silent host has no pages in."""
        until = self._until or self.sql(_LAST_WEEK, now=week_of(datetime.now(UTC)))["week"].iloc[0]
        week = max(self.last_week, min(until, week_of(datetime.now(UTC)))) if self.weeks else None
        with reviewing(self._store, self.workspace.settings, week, self.hosts) as found:
            return found.review

    @property
    def _findings(self) -> list[Finding]:
        return self.review.findings if self.weeks else []

    @property
    def findings(self) -> pd.DataFrame:
        """A row per finding of the weekly report, the most harmful first, with its `summary` and `cause`."""
        columns = ["host", "state", "metric", "since", "summary", "cause"]
        return pd.DataFrame([[getattr(one, name) for name in columns] for one in self._findings], columns=columns)

    @cached_property
    def rates(self) -> pd.DataFrame:
        """A row per host and week, for all history up to the last chosen week."""
        return self.review.rates if self.weeks else self.review.rates.head(0)

    @cached_property
    def rate(self) -> str:
        """What is under investigation: a column of `rates`, or the metric of a finding that is no rate."""
        if self._warning:
            return self._warning
        leading = next((one.metric for one in self._findings if one.is_open and self.hosts), None)
        if leading and (named := self._named_metric(leading)) not in self.rates:
            return named
        chosen = self.rates[self.rates["week"].isin(self.weeks)]
        faults = chosen[[name for name in MAIN_RATES if name != "coverage"]].mul(chosen["pages_tried"], axis=0).sum()
        # Any warning at all is the vaguest lead, so it is followed only when nothing else is wrong.
        specific = faults.drop("warnings")
        return str(specific.idxmax() if specific.any() or not faults.any() else "warnings")

    @cached_property
    def trend(self) -> pd.DataFrame:
        """A row per `week` and `rate`, with the chosen hosts together: its `share`, of so many `pages`, and whether
        the week is `chosen`. A week without pages has no share."""
        weeks = [shift_week(self.review.week, -back) for back in reversed(range(_MOST_WEEKS))] if self.weeks else []
        rates = self.rates if self.rate in self.rates else self.rates.assign(**{self.rate: self._shares()})
        weeks = [week for week in sorted({*weeks, *self.weeks, self.first_week} - {""}) if week >= self.stored_weeks[0]]
        wide = pooled(rates).set_index("week").reindex(weeks)
        wide["silent"] = wide["pages_seen"].isna()
        counts = ["pages", "pages_tried"]
        trend = wide.drop(columns=["pages_seen", "hosts"]).astype(float).reset_index()
        trend = trend.melt(["week", *counts], var_name="rate", value_name="share").astype({"week": "str"})
        trend["pages"] = trend["pages_tried"].where(trend["rate"].isin(ACCESS_METRICS), trend["pages"]).fillna(0)
        trend["chosen"] = trend["week"].between(self.first_week, self.review.week)
        return trend[["week", "rate", "share", "pages", "chosen"]].astype({"pages": int})

    def _shares(self) -> list[float]:
        """For each row of `rates`, of a metric that is no rate: its finding's share, or else that of `pages`."""
        findings = {one.host: one for one in self._findings if one.metric == self.rate}
        counts = Counter(self.pages["host"])
        return [
            findings[host].shares.get(week, findings[host].before)
            if host in findings
            else min(1, counts[host] / max(pages, 1)) * (week == self.last_week)
            for host, week, pages in self.rates[["host", "week", "pages"]].itertuples(index=False)
        ]

    @cached_property
    def pages(self) -> pd.DataFrame:
        """Each URL behind the rate in the chosen weeks, by its last such fetch. Where the rate is a change of a
        value, such as `price_jump`, that value is in `before` and `after`."""
        if self.rate not in self.rates:
            behind = self._behind_a_finding()
        elif self.weeks:
            behind = failing_pages(self._store, self.workspace.settings, self.rate, self.hosts, self.weeks)[
                ["page_key"]
            ]
        else:
            behind = pd.DataFrame({"page_key": []}, dtype="str")
        pages = self._ask(_PAGES, keys=list(behind["page_key"]), first=self.first_week, last=self.last_week)
        return pages.merge(behind.astype({"page_key": "str"}), on="page_key") if "before" in behind else pages

    @property
    def segments(self) -> pd.DataFrame:
        """A row per `host`, `platform` and URL `section`: its `pages`, each by its last fetch in the chosen weeks, and
        how many of those are `behind` the rate."""
        others = ACCESS_METRICS if self.rate in ACCESS_METRICS else ["other"] * (self.rate == MISSING_PRODUCTS)
        chosen = {"host": self.host, "hosts": self.hosts, "weeks": self.weeks, "roles": ["product", *others]}
        with self._store.connect() as connection:
            classify_pages(connection, self.workspace.settings, self.last_week, self.hosts)
            return connection.execute(_SEGMENTS, chosen | {"keys": list(self.pages["page_key"])}).df()

    def _behind_a_finding(self) -> pd.DataFrame:
        """The finding's own pages. With no finding, those on which the two weeks differ."""
        rows = [row for one in self._findings if one.metric == self.rate for row in one.failing]
        keys = self._ask(_KEYS, weeks=self.weeks if rows else []).set_index(["url", "fetched_at"])["page_key"].to_dict()
        found = [(keys[fetch], row) for row in rows if (fetch := (row["url"], row["fetched_at"])) in keys]
        if self.rate in ("silent", MISSING_PRODUCTS):
            before = self.last_week if self.last_week < self.review.week else self.first_week
            gone = self._ask(_GONE, before=before, after=self.review.week)["page_key"]
            return pd.DataFrame({"page_key": [*gone, *(key for key, _ in found)]})
        field = "price" if self.rate == "price_jump" else self.rate.removesuffix("_change")
        before, after = ("price_before", "price") if field == "price" else ("value_before", "value")
        if found:
            values = [(key, row[before], row[after]) for key, row in found]
            return pd.DataFrame(values, columns=["page_key", "before", "after"])
        least = {"price_jump": ORDINARY, "price_change": 1}.get(self.rate)
        moved = f"greatest(new.amount, old.amount) > {least} * least(new.amount, old.amount)" if least else "true"
        return self._between(_MOVED.format(value=text_of(field), condition=moved))

    @cached_property
    def url(self) -> str | None:
        """The URL that was asked for, else the first behind the rate, else one that changed, else any product."""
        if self._url or len(self.pages.dropna(subset="url")):
            return self._url or str(self.pages["url"].dropna().iloc[0])
        if changed := list(self.changed_pages()["url"].dropna()):
            return str(changed[0])
        query = f"SELECT source_url FROM latest WHERE {_OF_HOST} AND week = $week ORDER BY status <> 'ok', 1 LIMIT 1"
        return next(iter(self._ask(query, week=self.last_week)["source_url"].dropna()), None)

    def history(self, url: str | None = None) -> pd.DataFrame:
        """A row per stored fetch of a URL, however that was spelt."""
        url = self._whole(url) if url else self.url
        return self.sql(_HISTORY, url_keys=list(self._spellings(url)["url_key"]) if url else [])

    def page(self, url: str | None = None, week: str | None = None) -> Extraction | None:
        """A URL's evidence in a week. By default the fetch that is behind the rate, else the last one chosen."""
        history = self.history(url)
        fetches = history[history["week"] <= (named_week(week) if week else self.last_week)]
        failing = fetches[fetches["page_key"].isin(self.pages["page_key"])]
        keys = list((fetches if week or failing.empty else failing)["page_key"])
        return kept_pages(self._store, keys[-1:])[keys[-1]].extraction(self.workspace.settings) if keys else None

    def shape_changes(self) -> pd.DataFrame:
        """The markup paths whose share of pages differs by five points or more between the two weeks."""
        query = f"""SELECT week, any_value(shape) AS shape, count(*) AS pages FROM latest
            WHERE {_OF_HOST} AND week IN ($before, $after) AND status <> 'failed' AND page_kind <> 'listing'
            GROUP BY week, shape_id"""
        shapes: dict[str, Counter[tuple[str, ...]]] = {self.first_week: Counter(), self.last_week: Counter()}
        for week, shape, pages in self._between(query).itertuples(index=False):
            shapes[week][tuple(shape)] += pages
        changes = changed_paths(shapes[self.first_week], shapes[self.last_week], 0.05)
        return pd.DataFrame(changes, columns=["path", "before", "after"])

    def changed_pages(self) -> pd.DataFrame:
        """The URLs of both weeks whose status, price, currency or price source changed."""
        changes = self._between(_CHANGES)
        return changes if self.first_week != self.last_week else changes.head(0)

    def outliers(self) -> pd.DataFrame:
        """The last week's prices that are far from the URL's own past, or from the host's other prices."""
        return self._ask(_OUTLIERS, week=self.last_week)

    def duplicates(self) -> pd.DataFrame:
        """SKUs and GTINs that several of a host's URLs state in the last week."""
        return self._ask(_DUPLICATES, week=self.last_week)

    def quarantine(self) -> pd.DataFrame:
        """The URLs whose price cannot be used, as of their last fetch in the chosen weeks."""
        return self._ask(_QUARANTINE, weeks=self.weeks)

    def _between(self, query: str) -> pd.DataFrame:
        return self._ask(query, before=self.first_week, after=self.last_week)

    def _ask(self, query: str, **parameters: Any) -> pd.DataFrame:
        return self.sql(query, host=self.host, hosts=self.hosts, **parameters)


def _with_scheme(url: str) -> str:
    return url if is_web_url(url) else f"https://{url}"


def _path(url: str) -> str:
    """
    >>> _path("http://www.shop.example:80/caf%C3%A9/?utm_source=x&id=1"), _path("shop.example/café?id=1")
    ('/café?id=1', '/café?id=1')
    """
    return unquote(re.sub("^[^/?]*", "", bare_url(_with_scheme(url))))
