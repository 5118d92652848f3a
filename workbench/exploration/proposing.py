"""Settings for a site, each with what the pages say for it."""

from collections import Counter
from collections.abc import Iterator, Sequence

from workbench.codes import MARKUP_SOURCES, STRUCTURED_SOURCES
from workbench.exploration.accepting import Line
from workbench.exploration.money import decimal_marks, likely_currency, possible_currencies
from workbench.exploration.patterns import product_url_pattern
from workbench.exploration.selection import ExploredPage
from workbench.exploration.trials import Wanted, agrees, elements_showing, selected_value
from workbench.extraction.unmarked import robust_selectors
from workbench.present.html import counted
from workbench.urls import absolute_url, host_of, normalise_url

Pages = Sequence[ExploredPage]

SELECTED_FIELDS = ("price", "availability", "sku", "brand", "title")
_RELIABLE = (*STRUCTURED_SOURCES, "embedded")
_LEAST_AGREEING = 2  # one page cannot tell a template from an accident
_TEACHING_PAGES = 5


def _products(pages: Pages) -> list[ExploredPage]:
    return [page for page in pages if page.is_product]


def _share(count: int, pages: Pages) -> str:
    return f"{count} of {counted(len(pages), 'product page')}"


def grain_line(pages: Pages) -> Line | None:
    """The pages must have been extracted at variant grain."""
    products = _products(pages)
    several = [page for page in products if len(page.records) > 1]
    differing = [page for page in several if len({(record.price, record.availability) for record in page.records}) > 1]
    if differing:
        why = f"variants differ in price or stock on {_share(len(differing), products)}, which one record would hide"
        return Line("grain", "variant", why)
    if several:
        return Line("grain", "product", f"variants share their price and stock on {_share(len(several), products)}")
    return (
        Line("grain", "product", f"no variants are listed on {counted(len(products), 'product page')}")
        if products
        else None
    )


def currency_line(pages: Pages, host: str) -> Line | None:
    """Only where prices are quarantined for want of one, and the signs all agree."""
    products = _products(pages)
    lacking = [page for page in products if page.record.null_reason in ("missing_currency", "unknown_currency")]
    if not lacking:
        return None
    shown = [price.text for page in lacking for price in page.evidence.display.prices if price.role == "current"]
    shown += [page.record.provenance["price"].raw for page in lacking]
    stated = Counter(page.record.currency for page in products if page.record.currency)
    possible, _ = possible_currencies(shown)
    if len(stated) > 1 or (stated and possible is not None and possible.isdisjoint(stated)):
        return None
    found = next(
        ((code, f"{code} is stated on {counted(count, 'other page')}") for code, count in stated.items()), None
    )
    found = found or likely_currency(host, filter(None, (page.evidence.language for page in lacking)), shown)
    return found and Line("currency", found[0], f"no currency code on {_share(len(lacking), products)}; {found[1]}")


def decimal_mark_line(pages: Pages) -> Line | None:
    """The mark settles doubts about the markup's numbers, so the page's style counts only where markup has none."""
    products = _products(pages)
    markup = [reading for page in products for reading in page.evidence.readings if reading.source in MARKUP_SOURCES]
    stated = [offer.price.raw for reading in markup for offer in reading.offers if offer.price]
    shown = [price.text for page in products for price in page.evidence.display.prices]
    in_doubt = sum(page.record.null_reason == "ambiguous_number" for page in products)
    marks, where = (decimal_marks(stated), "in the markup") if stated else (decimal_marks(shown), "on the page")
    if len(marks) != 1:
        return None
    [(mark, count)] = marks.items()
    if mark == "." and not in_doubt:
        return None
    why = f"a decimal {'comma' if mark == ',' else 'point'} in {counted(count, 'price')} {where}, and never the other mark"
    return Line("decimal_mark", mark, why + f"; it settles {counted(in_doubt, 'price')} in doubt" * bool(in_doubt))


def pattern_line(pages: Pages) -> Line | None:
    products = [normalise_url(page.evidence.url) for page in _products(pages) if page.evidence.url]
    kinds = ("listing", "article")
    others = [normalise_url(page.name) for page in pages if page.evidence.url and page.outcome.facts.page_kind in kinds]
    menus = sorted({url for page in pages[:_TEACHING_PAGES] for url in _menu_links(page)} - set(products))
    pattern = product_url_pattern(products, others, menus)
    if pattern is None:
        return None
    contrast = f", and none of {counted(len(others), 'other page')}" if others else ""
    return Line("product_url_pattern", pattern, f"fits all {len(products)} product URLs{contrast}")


def _menu_links(page: ExploredPage) -> Iterator[str]:
    for link in page.document.tree.select(":is(header, nav, footer) a[href]") if page.document else ():
        url = absolute_url(link.attr("href") or "", page.evidence.base_url or page.evidence.url)
        if host_of(url) == page.record.host:
            yield normalise_url(url)


def selector_line(pages: Pages, field: str) -> Line | None:
    """A selector that supplies the field where the markup does not, and contradicts no page."""
    products = _products(pages)
    needy = [page for page in products if page.record.field_sources.get(field) not in _RELIABLE]
    if not needy or field in needy[0].site.selectors:
        return None
    known = [page for page in products if getattr(page.record, field)]
    teachers = sorted(known, key=lambda page: page in needy)[:_TEACHING_PAGES]
    scores = {}
    for selector in dict.fromkeys(selector for page in teachers for selector in _candidates(page, field)):
        found = [(page, text) for page in pages if (text := selected_value(page, field, selector))]
        verdicts = [agrees(page, field, text) for page, text in found]
        supplied = sum(page in needy for page, _ in found)
        # A price on a page that is not a product's would turn that page into one.
        strays = field == "price" and any(page.outcome.facts.page_kind == "other" for page, _ in found)
        if supplied and verdicts.count(True) >= _LEAST_AGREEING and False not in verdicts and not strays:
            scores[selector] = (supplied, verdicts.count(True))
    if not scores:
        return None
    best = max(scores, key=scores.__getitem__)
    return Line(f"selectors.{field}", [best], selector_evidence(pages, field, best))


def _candidates(page: ExploredPage, field: str) -> Iterator[str]:
    yield from (
        selector for selector, text in page.evidence.display.spots.get(field, {}).items() if agrees(page, field, text)
    )
    if page.document and field != "availability":
        for element in elements_showing(page.document, Wanted(getattr(page.record, field)))[:_TEACHING_PAGES]:
            yield from robust_selectors(element)


def selector_evidence(pages: Pages, field: str, selector: str) -> str:
    products = _products(pages)
    found = [(page, text) for page in products if (text := selected_value(page, field, selector))]
    verdicts = Counter(
        (
            agrees(page, field, text) if hasattr(page.record, field) else None,
            page.record.field_sources.get(field) in _RELIABLE,
        )
        for page, text in found
    )
    clauses = {
        "agrees with the shop's data on": verdicts[True, True],
        "replaces a guess from the page with the same value on": verdicts[True, False],
        "fills a gap on": verdicts[None, False] + verdicts[None, True],
        "CONTRADICTS the record on": verdicts[False, True] + verdicts[False, False],
    }
    told = [f"{clause} {count}" for clause, count in clauses.items() if count]
    return "; ".join([f"finds a value on {_share(len(found), products)}", *told])
