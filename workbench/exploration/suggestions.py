"""Which settings a site's pages speak for, each as a line with its evidence."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from urllib.parse import parse_qsl, urlsplit

from babel.core import get_global
from babel.numbers import get_territory_currencies

from workbench.exploration.page import Extraction
from workbench.exploration.proposal import Line, Pages, product_pages, share_of
from workbench.exploration.search import Wanted, agrees, elements_showing, selected_value
from workbench.extraction.shop_words.money import CODES_OF_SIGN
from workbench.extraction.unmarked import robust_selectors
from workbench.extraction.unmarked.amounts import find_amounts
from workbench.extraction.unmarked.region import region_of_text
from workbench.extraction.values import quoted
from workbench.model.codes import UNRECOGNISED
from workbench.model.product_urls import STEP_OF_KNOWN_PRODUCT
from workbench.model.record import used_claim
from workbench.model.sources import MARKUP_SOURCES, STRUCTURED_SOURCES
from workbench.model.urls import absolute_url, host_of, normalise_url
from workbench.settings import Site
from workbench.wording import counted, listed

_GENERIC_DOMAINS = {"ai", "cc", "co", "fm", "io", "me", "to", "tv", "ws"}

_LOCALE = re.compile(r"[a-z]{2}([-_][a-z]{2,4})?", re.IGNORECASE)
_ENOUGH_FOR_ANY_STEP = 5  # fewer products may share a step only because they share a category
_STRAY_LINKS = 0.1  # menus feature a few products too

_SELECTED_FIELDS = ("price", "availability", "sku", "brand")
_OTHER_ENTITIES = ("Event", "JobPosting", "Recipe", "Article")
_RELIABLE = (*STRUCTURED_SOURCES, "embedded")
_LEAST_AGREEING = 2  # one page cannot tell a template from an accident
_EXAMPLE_PAGES = 5
# What a selector's text can be to a page's record.
_VERDICTS = {
    "confirmed": "matches the shop's data on {}",
    "guess": "replaces an equal guess from the layout on {}",
    "gap": "fills a gap on {} (such as {})",
    "dispute": "finds the shown price but DIFFERS from the markup on {}",
    "correction": "REPLACES an earlier selector's different value on {}",
    "contradiction": "CONTRADICTS the record on {}",
    "stray": "finds a price on {} that are not products",
}


def suggested_lines(pages: Pages, site: Site, own_selectors: Mapping[str, str]) -> list[Line]:
    """All that the pages as served speak for, the currency aside. They must have been extracted at variant grain."""
    if site.sells_products:
        lines = [_entity_line(pages), _grain_line(pages), _decimal_mark_line(pages), _pattern_line(pages)]
        lines += [_selector_line(pages, field) for field in _SELECTED_FIELDS if field not in own_selectors]
    else:
        lines = [_pattern_line(pages)]
    lines += [_tried_selector_line(pages, field, selector) for field, selector in own_selectors.items()]
    return [line for line in lines if line]


def _entity_line(pages: Pages) -> Line | None:
    """For a site with no product page, the type that most of its pages describe."""
    if product_pages(pages):
        return None
    described = Counter(entity for page in pages for entity in _OTHER_ENTITIES if page.main(entity))
    for entity, count in described.most_common(1):
        if 2 * count > len(pages):
            return Line("entity", entity, f"no page describes a product, and {count} of {len(pages)} one {entity}")
    return None


def _grain_line(pages: Pages) -> Line | None:
    products = product_pages(pages)
    if not products:
        return None
    # Offers with neither a SKU nor options of their own are usually other sellers'.
    several = [page for page in products if len({(each.variant_sku, str(each.options)) for each in page.records}) > 1]
    differing = [page for page in several if len({(record.price, record.availability) for record in page.records}) > 1]
    if differing:
        why = f"variants differ in price or stock on {share_of(len(differing), products)}, which one record would hide"
        return Line("grain", "variant", why)
    if several:
        return Line("grain", "product", f"variants share their price and stock on {share_of(len(several), products)}")
    return Line("grain", "product", f"no variants are named on {counted(len(products), 'product page')}")


def currency_line(pages: Pages, host: str, stored: Counter[str]) -> Line | None:
    """Only where a currency would release quarantined prices, and the signs for one all agree.

    `stored` counts the codes that the host's pages in the store have stated.
    """
    products = product_pages(pages)
    lacking = [page for page in products if _needs_currency(page)]
    if not lacking:
        return None
    shown = [price.text for page in lacking for price in page.evidence.display.prices if price.role == "current"]
    shown += [page.record.provenance["price"].raw for page in lacking]
    stated = Counter(page.record.currency for page in products if page.record.currency) | stored
    possible, _ = possible_currencies(shown)
    if len(stated) > 1 or (stated and possible is not None and possible.isdisjoint(stated)):
        return None
    if stated:
        [(code, count)] = stated.items()
        found: tuple[str, str] | None = code, f"{code} has been stated on {counted(count, 'page')}"
    else:
        found = _likely_currency(host, [page.evidence.language or "" for page in lacking], shown)
    if found is None:
        return None
    return Line("currency", found[0], f"no currency code on {share_of(len(lacking), products)}; {found[1]}")


def _needs_currency(page: Extraction) -> bool:
    """What looks like the code of another unit gets no such warning, and a setting does not overrule it."""
    price = used_claim(page.outcome.trace.get("price", []))
    return price is not None and any(warning.code == "missing_currency" for warning in price.warnings)


def _likely_currency(host: str, languages: Sequence[str], shown: Sequence[str]) -> tuple[str, str] | None:
    """A currency and the signs for it, from what is written beside the shown prices and from the site's country.

    >>> _likely_currency("shop.ca", ["en-US"], ["$5"])
    ('CAD', 'prices are shown with $, and the domain .ca points to CAD')
    >>> _likely_currency("shop.de", ["en"], ["$5"]), _likely_currency("shop.de", [], ["5 €", "£4"])
    (None, None)
    >>> _likely_currency("shop.com", ["ru"], ["99 ₽"])[0], _likely_currency("shop.com", ["fr"], ["5 $"])
    ('RUB', None)
    """
    possible, signs = possible_currencies(shown)
    if possible and len(possible) == 1:
        return possible.pop(), f"prices are shown with {signs}"
    domain = host.rpartition(".")[2]
    places = [("GB" if domain == "uk" else domain.upper(), f"the domain .{domain}")] * (domain not in _GENERIC_DOMAINS)
    places += [(tag[-2:].upper(), f"the language {tag}") for tag in sorted(set(languages)) if tag[2:3] in {"-", "_"}]
    # Without a region a language only narrows what a sign allows, and English is spoken with any currency.
    spoken = sorted(set(languages) - {"en"}) if possible else []
    places += [(get_global("likely_subtags").get(tag, "")[-2:], f"the language {tag}") for tag in spoken]
    for country, hint in places:
        for code in get_territory_currencies(country)[:1]:
            if possible is None or code in possible:
                return code, f"{f'prices are shown with {signs}, and ' if signs else ''}{hint} points to {code}"
    return None


def possible_currencies(shown: Sequence[str]) -> tuple[set[str] | None, str]:
    """The codes that fit the sign beside every shown price, and those signs. None where no sign is written."""
    signs = {amount.code or amount.sign for text in shown for amount in find_amounts(region_of_text(text))}
    written = sorted(filter(None, signs))
    fitting = [set(CODES_OF_SIGN.get(sign, [sign])) for sign in written]
    return set.intersection(*fitting) if fitting else None, " and ".join(written)


def _decimal_mark_line(pages: Pages) -> Line | None:
    """The mark settles doubts about the markup's numbers, so the page's style counts only where markup has none."""
    products = product_pages(pages)
    markup = [reading for page in products for reading in page.evidence.readings if reading.source in MARKUP_SOURCES]
    stated = [offer.price.raw for reading in markup for offer in reading.offers if offer.price]
    shown = [price.text for page in products for price in page.evidence.display.prices]
    in_doubt = sum(page.record.null_reason == "ambiguous_number" for page in products)
    marks, where = (_decimal_marks(stated), "in the markup") if stated else (_decimal_marks(shown), "on the page")
    if len(marks) != 1:
        return None
    [(mark, count)] = marks.items()
    if mark == "." and not in_doubt:
        return None
    name, other = ("comma", "point") if mark == "," else ("point", "comma")
    why = f"a decimal {name} in {counted(count, 'price')} {where}, and never a {other}"
    return Line("decimal_mark", mark, why + f"; it settles {counted(in_doubt, 'price')} in doubt" * bool(in_doubt))


def _decimal_marks(amounts: Iterable[str]) -> Counter[str]:
    """How often each mark is plainly the decimal one. A lone mark before three digits could be either.

    >>> dict(_decimal_marks(["71,91 €", "1.299,9", "12.500", "1,299.00", "12"]))
    {',': 2, '.': 1}
    """
    return Counter(found[1] for amount in amounts if (found := re.search(r"\d([.,])\d{1,2}(?![\d.,]*\d)", amount)))


def _pattern_line(pages: Pages) -> Line | None:
    products = [normalise_url(page.evidence.url) for page in product_pages(pages) if page.evidence.url]
    kinds = ("listing", "article", "home")
    others = [normalise_url(page.name) for page in pages if page.evidence.url and page.outcome.facts.page_kind in kinds]
    menus = sorted({url for page in pages[:_EXAMPLE_PAGES] for url in _menu_links(page)} - set(products))
    pattern = product_url_pattern(products, others, menus)
    if pattern is None:
        return None
    contrast = f", and no listing or article ({len(others)} seen)" if others else ""
    return Line("product_url_pattern", pattern, f"fits all {len(products)} product URLs{contrast}")


def _menu_links(page: Extraction) -> Iterator[str]:
    for link in page.document.tree.select(":is(header, nav, footer) a[href]") if page.document else ():
        url = absolute_url(link.attr("href") or "", page.evidence.base_url or page.evidence.served_url)
        if host_of(url) == page.record.host:
            yield normalise_url(url)


def product_url_pattern(products: Sequence[str], others: Sequence[str], menu_links: Sequence[str] = ()) -> str | None:
    r"""The first pattern that fits every product, no other page, and few of the links in the site's menus.

    >>> product_url_pattern(["https://a.example/en/products/mug", "https://a.example/products/jug"], [])
    '/products/[^/?]'
    >>> product_url_pattern(["https://a.example/mug-1234.html", "https://a.example/tea/jug-98765.html"], [])
    '-\\d{4,}\\.html(\\?|$)'
    >>> product_url_pattern(["https://a.example/tea/mug", "https://a.example/tea/jug"], [])
    """
    if len(set(products)) < 2:
        return None
    for pattern in _candidate_patterns(products):
        fits = re.compile(pattern).search
        strays = sum(bool(fits(url)) for url in menu_links)
        if all(map(fits, products)) and not any(map(fits, others)) and strays <= _STRAY_LINKS * len(menu_links):
            return pattern
    return None


def _candidate_patterns(products: Sequence[str]) -> Iterator[str]:
    """The most telling first."""
    first = urlsplit(products[0])
    *folders, last = first.path.strip("/").split("/")
    yield from (f"/{_escaped(step)}/[^/?]" for step in folders if STEP_OF_KNOWN_PRODUCT.fullmatch(step))
    if last == "p":
        yield r"/p/?(\?|$)"
    # A long number is an identifier. The least length that is asked for is one that most shops' oldest products have.
    for digits in (4, 3):
        if ending := re.search(rf"([-_/][A-Za-z]{{1,2}}[-_]?|[-_/])\d{{{digits},}}(\.[a-z]{{3,5}})?/?$", first.path):
            yield rf"{_escaped(ending[1])}\d{{{digits},}}{_escaped(ending[2] or '') or '/?'}(\?|$)"
    for key, _ in parse_qsl(first.query):
        if re.search(r"id$|sku|code|product|item", key, re.IGNORECASE):
            yield rf"{_escaped(last)}/?\?(.*&)?{_escaped(key)}="
    if len(products) >= _ENOUGH_FOR_ANY_STEP:
        yield from (f"/{_escaped(step)}/[^/?]" for step in folders if not _LOCALE.fullmatch(step))


def _escaped(text: str) -> str:
    return re.escape(text).replace(r"\-", "-")


def _selector_line(pages: Pages, field: str) -> Line | None:
    """A selector that supplies the field where neither markup nor a learned one does, and contradicts no page."""

    def is_needy(page: Extraction) -> bool:
        return page.record.field_sources.get(field) not in (*_RELIABLE, "selector")

    products = product_pages(pages)
    needy = next(filter(is_needy, products), None)
    if not needy or field in needy.site.selectors:
        return None
    examples = sorted((page for page in products if getattr(page.record, field)), key=is_needy)[:_EXAMPLE_PAGES]
    ranks = {}
    for selector in dict.fromkeys(selector for page in examples for selector in _candidates(page, field)):
        count = Counter(verdict for verdict, _ in _trial(pages, field, selector))
        if _is_convincing(count):
            ranks[selector] = count["guess"] + count["gap"], count["confirmed"]
    return _tried_selector_line(pages, field, max(ranks, key=ranks.__getitem__)) if ranks else None


def _tried_selector_line(pages: Pages, field: str, selector: str) -> Line:
    """Any selector, with how it fares against the values that the pages' records have."""
    trial = _trial(pages, field, selector)
    told = [
        clause.format(len(texts), quoted(texts[0]))
        for kind, clause in _VERDICTS.items()
        if (texts := [text for verdict, text in trial if verdict == kind])
    ]
    evidence = f"of {counted(len(product_pages(pages)), 'product page')}, {listed(told) or 'finds nothing on any'}"
    return Line(f"selectors.{field}", [selector], evidence)


def _candidates(page: Extraction, field: str) -> Iterator[str]:
    yield from (
        selector
        for selector, text in page.evidence.display.selector_values.get(field, {}).items()
        if agrees(page, field, text)
    )
    if page.document and field != "availability":
        for element in elements_showing(page.document, Wanted(getattr(page.record, field)))[:_EXAMPLE_PAGES]:
            yield from robust_selectors(element)


def _trial(pages: Pages, field: str, selector: str) -> list[tuple[str | None, str]]:
    """The verdict and the text, for each page on which the selector finds one."""
    return [(_verdict(page, field, text), text) for page in pages if (text := selected_value(page, field, selector))]


def _verdict(page: Extraction, field: str, text: str) -> str | None:
    source = page.record.field_sources.get(field)
    if not page.is_product:
        # A price on a page of no known kind would turn that page into a product's.
        return "stray" if field == "price" and page.outcome.facts.page_kind in UNRECOGNISED else None
    if (is_own := agrees(page, field, text)) is None:
        return "gap"
    if not is_own:
        return "correction" if source == "selector" else "contradiction"
    if not agrees(page, field, text, or_displayed=False):
        return "dispute"
    return "confirmed" if source in _RELIABLE else "guess"


def _is_convincing(count: Counter[str | None]) -> bool:
    """What fills a gap cannot be checked, so the shop's own data, or many more pages, must speak for it."""
    agreeing = count["confirmed"] + count["guess"]
    is_backed = count["confirmed"] >= _LEAST_AGREEING or agreeing >= _LEAST_AGREEING + 2 * count["gap"]
    is_opposed = count["contradiction"] or count["correction"] or count["stray"]
    return is_backed and bool(count["guess"] or count["gap"]) and not is_opposed
