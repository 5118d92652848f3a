"""Why a rate or a field's values moved, read from the pages that turned bad and from the same pages before."""

import re
from collections import Counter
from statistics import median_low
from typing import NamedTuple

from workbench.analysis.metrics import FIELD_PREFIX, METRICS, MISSING_PRODUCTS
from workbench.analysis.samples import Change, SampledPage, most_common
from workbench.analysis.shapes import INVALID, describe
from workbench.analysis.shifts import SOME
from workbench.analysis.values import FAR, is_round_discount
from workbench.model.money import TAX_RATES
from workbench.model.sources import MARKUP_SOURCES, SOURCE_NAMES
from workbench.settings import Site
from workbench.store.products import ORDINARY
from workbench.wording import listed, percent, quoted, sentence, when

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
RENDERING = "If a script draws the prices, rendering may help: set the site's `render`, or use a crawler that renders."
_STAND_INS = {
    "wall": "a consent wall or login page",
    "home": "the home page",
    "listing": "a listing",
    "not_found": "a not-found page",
    "error": "an error page",
    "shell": "an empty JavaScript shell",
}
_PAGE_KINDS = {
    "listing": "listings",
    "article": "articles",
    "not_found": "not-found pages",
    "error": "error pages",
    "blocked": "block pages",
}


class Cause(NamedTuple):
    kind: str  # docs/alerts.md lists them
    fault: str  # what the site did
    rescue: str = ""  # what our fallbacks make of it


def explain(change: Change, site: Site) -> Cause:
    episode = change.episode
    if not change.turned and episode.metric == MISSING_PRODUCTS:
        return Cause("silent", "Hardly any product page was ingested, not even a failed fetch, so check the crawl.")
    if not change.turned:
        return Cause("unknown", "None of the pages that were looked at shows why.")
    if episode.shift:
        return _shift_cause(change)
    if cause := _stand_in(change):
        return cause
    if episode.metric == "failed":
        return _failure(change.turned)
    if episode.metric == "gated":
        return Cause("gated", "The pages now declare `isAccessibleForFree: false`, so nothing of them is kept.")
    cause = _mismatch(change) if episode.metric == "mismatch" else _markup_fault(change)
    return cause if change.is_past else cause._replace(rescue=_rescue(change, site))


def _price_ratio(amount: str | None, other: str | None) -> float | None:
    return float(amount) / float(other) if amount and other and float(other) > 0 and float(amount) > 0 else None


def _failure(pages: list[SampledPage]) -> Cause:
    statuses = Counter(page.http_status for page in pages if page.http_status and page.http_status >= 400)
    if statuses.total() >= len(pages) / 2:
        common = [f"HTTP {code}" for code, count in statuses.most_common(3) if count >= statuses.total() / 5]
        meaning = _HTTP_MEANINGS.get(statuses.most_common(1)[0][0], "") if len(common) == 1 else ""
        return Cause("http_error", f"The server answers {listed(common) or 'with various HTTP errors'}{meaning}.")
    if most_common(page.page_kind for page in pages) == "blocked":
        return Cause("blocked", "The site serves a block page or a challenge in place of the page.")
    reason = most_common(page.status_reason for page in pages)
    return Cause("unreadable", f"The pages cannot be read: {quoted(reason or 'no reason was recorded')}.")


def _ends_nowhere(page: SampledPage) -> bool:
    """It was redirected to a page that the crawler did not keep."""
    return page.status == "failed" and bool(page.final_url) and (page.http_status or 0) < 400


def _stand_in(change: Change) -> Cause | None:
    """Most of the pages are no longer the product's at all."""
    pages = [page for page in change.turned if page.status == "no_product" or _ends_nowhere(page)]
    if len(pages) <= len(change.turned) / 2:
        return None
    kind = most_common(page.page_kind for page in pages) or ""
    looks = _STAND_INS.get(kind, "a page with no product")
    if target := most_common(page.final_url and page.final_url.partition("?")[0] for page in pages):
        return Cause("redirected", f"Product URLs now redirect to {looks}, such as {quoted(target)}.")
    if kind == "shell":
        return Cause("empty_shell", f"The pages are now empty JavaScript shells. {RENDERING}")
    if change.episode.metric == MISSING_PRODUCTS:
        text = f"In place of the products came {looks}, such as {quoted(pages[0].url or '')}"
        return Cause("other_page", f"{text}: the shop may be redirecting the crawler.")
    return (
        Cause("other_page", f"Product URLs now give {looks}.")
        if kind in ("wall", "home", "not_found", "error")
        else None
    )


def _mismatch(change: Change) -> Cause:
    pages = [page for page in change.turned if _price_ratio(page.stated_price, page.displayed_price)]
    if not pages:
        return _markup_fault(change)
    stated = f"{pages[0].stated_price} {pages[0].currency or ''}".strip()
    example = f"{stated} in the markup, {pages[0].displayed_price} on the page"
    ratios = [_price_ratio(page.stated_price, page.displayed_price) or 1 for page in pages]
    for factor in (100, 0.01):
        if sum(abs(ratio / factor - 1) <= 0.08 for ratio in ratios) > len(pages) / 2:
            return Cause("price_factor", f"The markup's price is off by a factor of 100: {example}.")
    if most_common(earlier.stated_price == page.stated_price for earlier, page in change.pairs):
        return Cause("stale_price", f"The markup is stale: it stood still while the page's prices moved ({example}).")
    if most_common(earlier.displayed_price == page.displayed_price for earlier, page in change.pairs):
        return Cause("markup_price_moved", f"The markup's prices moved while the page's stood still ({example}).")
    return Cause("mismatch", _with_message("markup and page disagree", change, "price_mismatch"))


def _new_warning(change: Change) -> str | None:
    """The code that most of the pages that turned have gained."""
    gained = Counter(code for page in change.turned for code in {notice["code"] for notice in change.gained(page)})
    return next((code for code in _VALUE_FAULTS if gained[code] >= len(change.turned) / 2), None)


def _with_message(text: str, change: Change, code: str) -> str:
    notices = (notice for page in change.turned for notice in change.gained(page) or page.warnings)
    messages = (notice["message"] for notice in notices if notice["code"] == code)
    message = re.sub(r"^[\w-]+\[\d+\](\.|: )", "", most_common(messages) or "")  # a block's number is of one page only
    return sentence(f"{text}: {quoted(message, 160)}" if message else text)


def _has_more_invalid_blocks(change: Change) -> bool:
    """Blocks are counted, since a page may always have had another one that is invalid."""

    def invalid(page: SampledPage) -> int:
        return sum(notice["code"] == "invalid_json" for notice in page.warnings)

    if change.pairs:
        return bool(most_common(invalid(page) > invalid(earlier) for earlier, page in change.pairs))
    return any(path.path == INVALID and not path.is_loss for path in change.paths)


def _markup_fault(change: Change) -> Cause:
    episode, paths = change.episode, change.paths
    reason = most_common(page.markup_null_reason for page in change.turned)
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
        looks = _PAGE_KINDS.get(most_common(page.page_kind for page in change.turned) or "")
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
    lost_source = most_common(earlier.price_source for earlier, _ in change.pairs)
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
        return f"Prices keep coming from {_carriers(rescued, site)}, on {share} of these pages{_moved(change)}."
    held = [page for page in without if page.null_reason == "missing_currency"]
    if len(held) >= len(without) / 2:
        text = f"Amounts keep coming from {_carriers(held, site)}, quarantined until you set the site's `currency`"
        return f"{text}{_moved(change)}."
    return ""


def _moved(change: Change) -> str:
    """A fallback may keep up with another price than the markup's."""
    ratios = [ratio for old, new in change.pairs if (ratio := _price_ratio(new.price, old.price))]
    moved = [ratio for ratio in ratios if not 1 / ORDINARY < ratio < ORDINARY]
    if len(moved) < max(SOME * len(ratios), 1):
        return ""
    share = percent(len(moved) / len(ratios))
    return f". But they moved: {share} of them did, and typically {price_move(median_low(moved))}"


def _carriers(pages: list[SampledPage], site: Site) -> str:
    names = SOURCE_NAMES | {"selector": "your selectors" if "price" in site.selectors else "learned selectors"}
    sources = Counter(page.price_source or "" for page in pages)
    return listed([names.get(name, name) for name, count in sources.most_common(2) if count >= len(pages) / 5])


def _shift_cause(change: Change) -> Cause:
    episode = change.episode
    assert episode.shift
    if episode.field == "currency":
        kind, text = "currency_changed", _currency(change)
    elif episode.shift.kind == "lost":
        kind, text = "fallback_lost", f"The {episode.field} is gone: the markup has none, and no fallback finds it now."
    elif episode.shift.kind == "same_value":
        kind, text = "same_value", _same_value(change)
    elif episode.metric == "price_jump":
        kind, text = "price_factor", _factor(change, episode.shift.value)
    elif episode.field == "price":
        kind, text = "prices_moved", f"{_how(change)}{_example(change)}."
    else:
        kind, text = "values_changed", f"{_how(change)}{_example(change)}."
    paths = sentence(describe(change.paths)) if change.paths else ""
    return Cause(kind, " ".join(filter(None, [text, _page_as_witness(change), paths])), _new_source(change))


def price_move(factor: float) -> str:
    """
    >>> [price_move(factor) for factor in (0.8, 1 / 1.19, 0.01, 2)]
    ['fell by 20%', 'fell by 16%, as if 19% tax were left out', 'were divided by 100', 'were multiplied by 2']
    """
    size = max(factor, 1 / factor)
    if size >= 1.995:
        return f"were {'multiplied' if factor > 1 else 'divided'} by {float(f'{size:.3g}'):,g}"
    text = f"{'rose' if factor > 1 else 'fell'} by {percent(abs(factor - 1))}"
    tax = next((rate for rate in TAX_RATES if abs(size - 1 - float(rate)) <= 0.002), None)
    if not tax or is_round_discount(factor):
        return text
    return f"{text}, as if {float(tax * 100):g}% tax were {'added' if factor > 1 else 'left out'}"


def _value(page: SampledPage, field: str) -> str:
    return page.money if field == "price" else page.values.get(field) or ""


def _shown(page: SampledPage, field: str) -> str:
    return page.money if field == "price" else quoted(_value(page, field), 60)


def _example(change: Change) -> str:
    field = "price" if change.episode.field == "currency" else change.episode.field
    pairs = (
        f", as from {_shown(old, field)} to {_shown(new, field)}" for old, new in change.pairs if _value(old, field)
    )
    return next(pairs, f", as in {_shown(change.turned[0], field)}")


def _currency(change: Change) -> str:
    old = most_common(page.currency for page in [old for old, _ in change.pairs] or change.before if page.currency)
    same = most_common(earlier.price == page.price for earlier, page in change.pairs)
    hint = "The amounts stayed the same." if same else "The shop may be serving the crawler another market."
    return f"Prices changed from {old} to {change.turned[0].currency}{_example(change)}. {hint}"


def _same_value(change: Change) -> str:
    episode, page = change.episode, change.turned[0]
    who = "Every product is" if episode.after == 1 else f"{percent(episode.after)} of products are"
    if episode.field == "availability":
        return f"{who} now {_value(page, 'availability').replace('_', ' ')}, where {percent(episode.before)} were."
    before, after = (
        len({_value(one, episode.field) for one in pages} - {""}) for pages in (change.before, change.after)
    )
    who = "Every product now has" if episode.after == 1 else f"{percent(episode.after)} of products now have"
    spread = f"Distinct values went from {before:,} to {after:,}."
    return f"{who} the same {episode.field}, {_shown(page, episode.field)}. {spread}"


def _factor(change: Change, factor: float) -> str:
    # A sale in the same week blurs the factor between the weeks, but not the one between markup and page.
    on_page = [ratio for page in change.turned if (ratio := _price_ratio(page.price, page.displayed_price))]
    over_time = [ratio for old, new in change.pairs if (ratio := _price_ratio(new.price, old.price))]
    factor = median_low(over_time or [factor])
    if on_page and not 1 / FAR < median_low(on_page) < FAR:
        factor = median_low(on_page)
    size = max(factor, 1 / factor)
    if not change.episode.same_urls:
        level = f"about {float(f'{size:.1g}'):,g} times {'higher' if factor > 1 else 'lower'}"
        return f"The prices of new products are {level} than the host's used to be{_example(change)}."
    hint = ": cents mixed up with whole units, most likely" if 92 <= size <= 108 else ""
    return f"Prices {price_move(factor)}{_example(change)}{hint}."


def _how(change: Change) -> str:
    """What most of the products' values have in common with their old ones."""
    field = change.episode.field
    pairs = [(_value(old, field), _value(new, field)) for old, new in change.pairs]
    others = {_value(page, field) for page in change.before}
    if field == "price" and change.episode.shift and change.episode.shift.kind == "form":
        return "Prices lost their cents"
    ways = {
        "changed its letter case": [old.casefold() == new.casefold() for old, new in pairs],
        "is now one that another product had": [new in others for _, new in pairs] * (len(others) > 5),
    }
    if field != "price":
        ways["gained text"] = [old in new for old, new in pairs]
        ways["was cut short"] = [new.rstrip(". …") in old for old, new in pairs]
    if way := next((way for way, holds in ways.items() if holds and sum(holds) >= 0.8 * len(holds)), None):
        return f"The {field} {way}"
    if field == "price":
        return "Prices moved by no common factor, and not as in a sale"
    return f"The {field} of the same products changed" if pairs else f"The {field} has another form than before"


def _page_as_witness(change: Change) -> str:
    ratios = [ratio for page in change.turned if (ratio := _price_ratio(page.price, page.displayed_price))]
    if change.episode.field != "price" or not ratios or change.turned[0].price_source in ("visible", "selector"):
        return ""
    return "The pages show the new prices too." if median_low(ratios) == 1 else "The pages show other prices."


def _new_source(change: Change) -> str:
    sources = most_common((old.price_source, new.price_source) for old, new in change.pairs)
    if change.episode.field != "price" or not sources or not all(sources) or sources[0] == sources[1]:
        return ""
    old, new = (SOURCE_NAMES.get(name or "", name) for name in sources)
    return f"Prices moved just as their source changed from {old} to {new}, which may be reading another price."
