"""Why a rate moved, read from the pages that turned bad and from the same pages before."""

import math
import re
from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property
from statistics import median_low
from typing import NamedTuple, TypeVar

from workbench.analysis.episodes import Episode
from workbench.analysis.metrics import FIELD_PREFIX, METRICS
from workbench.analysis.prices import BEYOND_SALES, same_factor
from workbench.analysis.samples import SampledPage
from workbench.analysis.shapes import INVALID, PathChange, across_host, changed_paths, describe
from workbench.codes import MARKUP_SOURCES
from workbench.settings import Site
from workbench.wording import SOURCE_NAMES, listed, percent, quoted, sentence, when

T = TypeVar("T", bound=Hashable)

_VALUE_FAULTS = {
    "placeholder": "the markup holds placeholders",
    "non_positive_price": "the markup's price is a placeholder, zero or less",
    "invalid_price": "the markup's price is not an amount",
    "unknown_currency": "the markup's currency is not an ISO code",
    "ambiguous_number": "the markup's price can be read in two ways",
    "unknown_availability": "the markup's stock status is not one of schema.org's",
}
_OTHER_REASONS = {
    "ambiguous_subject": "the markup describes several products, and none is clearly the page's own",
    "restricted_price": "the markup's only price is for members, subscribers, bulk orders or a unit",
    "not_stated": "the markup still has its shape, but its price is empty",
}
_HTTP_MEANINGS = {
    401: ": it wants a login",
    403: ": it refuses the crawler",
    404: ": the pages have moved or are gone",
    429: ": the crawl is too fast for it",
}
_PAGE_KINDS = {"listing": "listings", "article": "articles", "not_found": "not-found pages", "blocked": "block pages"}


class Cause(NamedTuple):
    kind: str  # docs/alerts.md lists them
    fault: str  # what the site did
    rescue: str = ""  # what our fallbacks make of it


@dataclass
class Change:
    """A host's pages in the last healthy period and in the last broken one."""

    episode: Episode
    before: list[SampledPage]
    after: list[SampledPage]
    invalid_since: str | None = None
    is_past: bool = False  # `after` is not of the period under review

    @cached_property
    def earlier(self) -> dict[str, SampledPage]:
        return {page.url_key: page for page in self.before}

    @cached_property
    def failing(self) -> list[SampledPage]:
        """Those that were fine before come first."""
        return sorted(filter(self._fails, self.after), key=lambda page: not self._was_fine(page))

    @cached_property
    def turned(self) -> list[SampledPage]:
        """The failing pages that tell of this incident, without those that always failed."""
        return list(filter(self._was_fine, self.failing)) or self.failing

    @cached_property
    def paths(self) -> list[PathChange]:
        """What changed on the pages that turned, as shares of all the host's pages."""
        were = [self.earlier[page.url_key] for page in self.turned if self._was_fine(page)]
        # On the same URLs even a minority's change means something, as where a shop has several templates.
        least = 0.2 if len(were) >= 10 else 0.5
        were = were or [page for page in self.before if not page.fails(self.episode.metric)]
        changes = changed_paths(_shapes(were), _shapes(self.turned), least)
        return across_host(changes, _shapes(self.before), _shapes(self.after))

    @cached_property
    def pairs(self) -> list[tuple[SampledPage, SampledPage]]:
        """The pages that turned and were fetched before, as they were and as they are."""
        return [(self.earlier[page.url_key], page) for page in self.turned if page.url_key in self.earlier]

    def gained(self, page: SampledPage) -> list[dict[str, str]]:
        """Its warnings that are new. One that it always had on another field must not hide them."""
        earlier = self.earlier.get(page.url_key)
        had = {(notice["code"], notice["field"]) for notice in earlier.warnings} if earlier else set()
        return [notice for notice in page.warnings if (notice["code"], notice["field"]) not in had]

    def _was_fine(self, page: SampledPage) -> bool:
        earlier = self.earlier.get(page.url_key)
        return (
            earlier is not None and earlier.counts_for(self.episode.metric) and not earlier.fails(self.episode.metric)
        )

    def _fails(self, page: SampledPage) -> bool:
        episode, earlier = self.episode, self.earlier.get(page.url_key)
        if episode.currencies:
            return page.currency == episode.currencies[1] and (earlier is None or earlier.currency != page.currency)
        if episode.factor:
            # Sales come and go meanwhile, so a page counts once it is more than halfway to the factor.
            ratio = _ratio(page.price, earlier.price if earlier else page.displayed_price)
            return ratio is not None and math.log(ratio, episode.factor) > 0.5
        return page.fails(episode.metric)


def _shapes(pages: Iterable[SampledPage]) -> Counter[tuple[str, ...]]:
    return Counter(page.shape for page in pages if page.role == "product")


def _ratio(amount: str | None, other: str | None) -> float | None:
    return float(amount) / float(other) if amount and other and float(other) > 0 and float(amount) > 0 else None


def _commonest(values: Iterable[T]) -> T | None:
    return next((value for value, _ in Counter(values).most_common(1)), None)


def explain(change: Change, site: Site) -> Cause:
    episode = change.episode
    if episode.factor or episode.currencies:
        return _price_move(change)
    if not change.turned:
        return Cause("unknown", "None of the pages that were looked at shows why.")
    if episode.metric == "failed":
        return _failure(change.turned)
    if episode.metric == "gated":
        return Cause("gated", "The pages now declare `isAccessibleForFree: false`, so nothing of them is kept.")
    cause = _mismatch(change) if episode.metric == "mismatch" else _markup_fault(change)
    return cause if change.is_past else cause._replace(rescue=_rescue(change, site))


def _failure(pages: list[SampledPage]) -> Cause:
    statuses = Counter(page.http_status for page in pages if page.http_status and page.http_status >= 400)
    if statuses.total() >= len(pages) / 2:
        common = [f"HTTP {code}" for code, count in statuses.most_common(3) if count >= statuses.total() / 5]
        meaning = _HTTP_MEANINGS.get(statuses.most_common(1)[0][0], "") if len(common) == 1 else ""
        return Cause("http_error", f"The server answers {listed(common) or 'with various HTTP errors'}{meaning}.")
    if _commonest(page.page_kind for page in pages) == "blocked":
        return Cause("blocked", "The site serves a block page or a challenge in place of the page.")
    reason = _commonest(page.status_reason for page in pages)
    return Cause("unreadable", f"The pages cannot be read: {quoted(reason or 'no reason was recorded')}.")


def _price_move(change: Change) -> Cause:
    factor = change.episode.factor
    example = next((f", as from {_money(old)} to {_money(new)}" for old, new in change.pairs if old.price), "")
    paths = f" {sentence(describe(change.paths))}" if change.paths else ""
    if not factor:
        old, new = change.episode.currencies or ("", "")
        same = _commonest(earlier.price == page.price for earlier, page in change.pairs)
        hint = "The amounts stayed the same." if same else "The shop may be serving the crawler another market."
        return Cause("currency_changed", f"Prices changed from {old} to {new}{example}. {hint}{paths}")
    # A sale in the same week blurs the factor between the weeks, but not the one between markup and page.
    on_page = [ratio for page in change.turned if (ratio := _ratio(page.price, page.displayed_price))]
    over_time = [ratio for old, new in change.pairs if (ratio := _ratio(new.price, old.price))]
    factor = median_low(on_page if on_page and math.log(median_low(on_page), factor) > 0.5 else over_time or [factor])
    size = max(factor, 1 / factor)
    text = f"Prices were {'multiplied' if factor > 1 else 'divided'} by {float(f'{size:.3g}'):,g}{example}"
    hint = ": cents mixed up with whole units, most likely" if same_factor(size, 100) else ""
    if 1 < factor < BEYOND_SALES and on_page and same_factor(median_low(on_page), 1):
        hint = ". The pages show the new prices too, so this may be the end of a very long sale"
    return Cause("price_factor", f"{text}{hint}.{paths}")


def _money(page: SampledPage) -> str:
    return f"{page.price} {page.currency or ''}".strip()


def _mismatch(change: Change) -> Cause:
    pages = [page for page in change.turned if _ratio(page.price, page.displayed_price)]
    if not pages:
        return _markup_fault(change)
    example = f"{_money(pages[0])} in the markup, {pages[0].displayed_price} on the page"
    ratios = [_ratio(page.price, page.displayed_price) or 1 for page in pages]
    for factor in (100, 0.01):
        if sum(same_factor(ratio, factor) for ratio in ratios) > len(pages) / 2:
            return Cause("price_factor", f"The markup's price is off by a factor of 100: {example}.")
    if _commonest(earlier.price == page.price for earlier, page in change.pairs):
        return Cause("stale_price", f"The markup is stale: it stood still while the page's prices moved ({example}).")
    if _commonest(earlier.displayed_price == page.displayed_price for earlier, page in change.pairs):
        return Cause("markup_price_moved", f"The markup's prices moved while the page's stood still ({example}).")
    return Cause("mismatch", _with_message("markup and page disagree", change, "price_mismatch"))


def _new_warning(change: Change) -> str | None:
    """The code that most of the pages that turned have gained."""
    gained = Counter(code for page in change.turned for code in {notice["code"] for notice in change.gained(page)})
    return next((code for code in _VALUE_FAULTS if gained[code] >= len(change.turned) / 2), None)


def _with_message(text: str, change: Change, code: str) -> str:
    notices = (notice for page in change.turned for notice in change.gained(page) or page.warnings)
    messages = (notice["message"] for notice in notices if notice["code"] == code)
    message = re.sub(r"^[\w-]+\[\d+\](\.|: )", "", _commonest(messages) or "")  # a block's number is of one page only
    return sentence(f"{text}: {quoted(message, 160)}" if message else text)


def _has_more_invalid_blocks(change: Change) -> bool:
    """Blocks are counted, since a page may always have had another one that is invalid."""

    def invalid(page: SampledPage) -> int:
        return sum(notice["code"] == "invalid_json" for notice in page.warnings)

    if change.pairs:
        return bool(_commonest(invalid(page) > invalid(earlier) for earlier, page in change.pairs))
    return any(path.path == INVALID and not path.is_loss for path in change.paths)


def _markup_fault(change: Change) -> Cause:
    episode, paths = change.episode, change.paths
    reason = _commonest(page.markup_null_reason for page in change.turned)
    losses = [path for path in paths if path.is_loss]
    if _has_more_invalid_blocks(change):
        if episode.ended or change.is_past:
            return Cause("invalid_json", "The JSON-LD block was invalid JSON.")
        since = when(change.invalid_since or episode.since, episode.last_broken)
        text = f"the JSON-LD block has been invalid JSON since {since}"
        return Cause("invalid_json", _with_message(text, change, "invalid_json"))
    if code := _new_warning(change):
        kind = "placeholder" if code in {"placeholder", "non_positive_price"} else "invalid_value"
        return Cause(kind, _with_message(_VALUE_FAULTS[code], change, code))
    if losses and losses[0].is_block and reason != "ambiguous_subject":
        looks = _PAGE_KINDS.get(_commonest(page.page_kind for page in change.turned) or "")
        return Cause(
            "markup_removed", sentence(describe(paths)) + (f" The pages now look like {looks}." if looks else "")
        )
    is_about_price = episode.metric in {"null_price", "markup_null_price", "quarantined", "missing_currency"}
    if reason == "missing_currency" and is_about_price:
        detail = f": {describe(paths)}" if paths else ""
        return Cause("currency_dropped", f"The markup no longer states a currency{detail}.")
    if losses and reason != "ambiguous_subject":
        return Cause("property_moved" if len(losses) < len(paths) else "property_removed", sentence(describe(paths)))
    return _unchanged_shape(change, reason)


def _unchanged_shape(change: Change, reason: str | None) -> Cause:
    metric = change.episode.metric
    paths = f" {sentence(describe(change.paths))}" if change.paths else ""
    lost_source = _commonest(earlier.price_source for earlier, _ in change.pairs)
    if metric in {"null_price", f"{FIELD_PREFIX}price"} and lost_source and lost_source not in MARKUP_SOURCES:
        text = f"The price used to come from {SOURCE_NAMES.get(lost_source, lost_source)}, which no longer gives"
        return Cause("fallback_lost", f"{text} a usable one, and the markup has none.{paths}")
    if metric in {"null_price", "markup_null_price", "quarantined"} and reason in _OTHER_REASONS:
        return Cause("invalid_value", sentence(_OTHER_REASONS[reason]) + paths)
    if metric in METRICS and any(notice["code"] == metric for notice in change.turned[0].warnings):
        return Cause("warning", _with_message("a typical warning", change, metric) + paths)
    if metric.startswith(FIELD_PREFIX) and not paths:
        return Cause("invalid_value", "The markup kept its shape, so the value is empty or fails validation.")
    return Cause("unknown", paths.strip() or "The markup's shape did not change.")


def _rescue(change: Change, site: Site) -> str:
    """A good fallback hides a break, so say when one is all that keeps the prices coming."""
    without = [page for page in change.turned if page.markup_null_reason]
    if not site.sells_products or len(without) < len(change.turned) / 2:
        return ""
    rescued = [page for page in without if not page.null_reason]
    if len(rescued) >= max(len(without) / 10, 1):
        share = "all" if len(rescued) == len(without) else percent(len(rescued) / len(without))
        return f"Prices keep coming from {_carriers(rescued, site)}, on {share} of these pages."
    held = [page for page in without if page.null_reason == "missing_currency"]
    if len(held) >= len(without) / 2:
        return f"Amounts keep coming from {_carriers(held, site)}, quarantined until you set the site's `currency`."
    return ""


def _carriers(pages: list[SampledPage], site: Site) -> str:
    names = SOURCE_NAMES | {"selector": "your selectors" if "price" in site.selectors else "learned selectors"}
    sources = Counter(page.price_source or "" for page in pages)
    return listed([names.get(name, name) for name, count in sources.most_common(2) if count >= len(pages) / 5])
