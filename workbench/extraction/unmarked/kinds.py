"""What kind of page this is."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import repeat

from workbench.extraction.document import Document, is_json_ld
from workbench.extraction.markup.opengraph import PRODUCT_TYPES
from workbench.extraction.shop_words import fold
from workbench.extraction.shop_words import pages as words
from workbench.extraction.shop_words.prices import WITHOUT
from workbench.extraction.unmarked.declarations import declared_kinds, has_type, kind_in_analytics
from workbench.extraction.unmarked.embedded import is_one_article
from workbench.extraction.unmarked.headings import own_names
from workbench.extraction.unmarked.identifiers import read_url
from workbench.extraction.unmarked.prices import Price
from workbench.extraction.unmarked.product_area import ProductArea, count_cards
from workbench.extraction.unmarked.region import shown_text, tidy
from workbench.extraction.unmarked.state import StateObject
from workbench.extraction.values import similar_names
from workbench.model.codes import PageKind
from workbench.model.evidence import Reading
from workbench.model.product_urls import is_home
from workbench.model.schema_org import family

_BARE_404 = re.compile(r"(?:^|[|–:-] )(?:oops\W+)?404(?:$| ?[|–:!.-])")
_TITLE_PARTS = re.compile(r" [|–—:·-] |[:!]| ?\b5\d\d\b ?")
_SORT_MENU = "select:is([name*=sort i], [id*=sort i], [class*=sort i], [name*=orderby i])"
_COUNT = re.compile(r"(?:\D{0,20} )?\d[\d,. +–-]*(?:\w{1,4} \d[\d,. +]*)?\D{0,60}|\w+ \d+ ?[–-] ?\d+ \w{1,4} [\d,.]+")
_OPENING_LINES = 45
_NEAR_LINES = 15
_CHALLENGE = (
    "#challenge-form, #challenge-running, #challenge-error-text, #px-captcha, form[action*=captcha i], "
    "iframe[src*=captcha-delivery], iframe[src*=_Incapsula_], script[src*=captcha-delivery]"
)
# Characters of text on a page that may be a block page, and on one that is no more than a notice.
_SHORT_PAGE, _NOTICE = 1500, 400
_NAMED_NOT_FOUND = "[class*=not-found i], [class*=notfound i], .error-404, .error404, .page-404, .template-404"
_ARTICLE = "[itemtype$=Article], [itemtype$=BlogPosting], article:has(h1) time"
_ARTICLE_TYPE = re.compile(r'"@type"\s*:\s*\[?\s*"(?:\w*Article|BlogPosting)"')
_ARTICLE_PATH = re.compile(r"/(?:blogs?|news|magazine?|journal|stories|20\d\d/\d\d)/.")
_LISTING_CARDS = 3
_ERROR_WORDS = 4  # a longer heading may be a T-shirt's slogan
_FEW_LINKS = 25
_FEW_WORDS = 100  # characters, as in "Loading" or "Please enable JavaScript"
_MOUNT = "#root, #app, #__next, #__nuxt, app-root"  # where a script draws the page
_PASSWORD = "input[type=password i]:not(header *, nav *, footer *, aside *, dialog *)"


def page_kind(
    document: Document, area: ProductArea | None, markup: list[Reading], state: list[StateObject]
) -> tuple[PageKind, bool]:
    """The kind, and whether signs prove it against any markup. `state` holds the products of the page's own name."""
    claims = [reading for reading in markup if _claims_a_product(reading)]
    is_tied = any(claim.identified and claim.is_one_product for claim in claims)
    declared = declared_kinds(document)
    if is_tied and set(declared) <= {"product"}:
        return "product", False
    kind = "product" if is_tied else _likely_kind(document, area, markup, state, bool(claims))
    if kind == "blocked":
        return kind, False
    is_front = is_home(document.url)
    if is_front and kind == "product" and area and not _sells_one_product(document, area, is_tied):
        return "home", True
    declared += filter(None, [kind_in_analytics(document)])
    declared += ["listing"] * any(reading.verdict == "listing" for reading in markup)
    is_described = is_tied and any(claim.source != "opengraph" for claim in claims)
    rival = _outvoting_kind(document, area, declared, bool(claims) + is_described + any(map(is_one_article, state)))
    # A wall may be drawn over the product's own page, whose tags still hold.
    if rival is None or (rival == "wall" and is_tied) or (rival == "home" and is_front):
        return kind, False
    return rival, rival != "wall"


def _sells_one_product(document: Document, area: ProductArea, is_tied: bool) -> bool:
    """Whether a home page is one product's, and does not merely feature some."""
    return area.cards < _LISTING_CARDS and (is_tied or (_has_own_price(document, area) and _plainly_sells(area)))


def _outvoting_kind(
    document: Document, area: ProductArea | None, declared: list[PageKind], in_data: int
) -> PageKind | None:
    """The kind that has two signs or more, and more than a product has. `in_data` are those of markup and state."""
    votes = Counter(declared)
    votes.update(_kinds_in_words(document, area, sentences=0 if in_data else 3))
    has_own_price = False
    if area and (area.price or area.cards):
        is_in_card = bool(area.heading.element.closest("a[href]")) and len(document.tree.select("a[href] h1")) > 2
        is_sorted = _is_sorted(document, area)
        # A product has its "3 items" too, so a count only adds to another sign.
        is_counted = (is_sorted or "listing" in votes) and _is_counted(_opening_lines(area))
        votes.update(["listing"] * (is_sorted + is_counted + 2 * is_in_card))
        has_own_price = not (is_sorted or is_in_card) and _has_own_price(document, area)
        if not has_own_price and (area.price or area.cards >= _LISTING_CARDS):  # it shows other products' prices
            votes.update(set(votes) - {"product"})
    for_product = votes.pop("product", 0)
    kind, count = next(iter(votes.most_common(1)), (None, 0))
    if count < 2:
        return None
    is_headed = area is not None and (area.heading.is_product_title or area.is_sold_out)
    # What comes in place of a product's page keeps that product's address.
    for_product = for_product if kind == "listing" else max(0, for_product - 1)
    return kind if count > for_product + in_data + has_own_price + is_headed else None


def _has_own_price(document: Document, area: ProductArea) -> bool:
    """Whether the price goes with the page's own heading, and not with that of a box on it."""
    heading, price = area.heading, area.price
    if price is None or (price.line > _NEAR_LINES and not area.buttons):
        return False
    if heading.element.tag != "h1" and not _is_titled(document, area):
        return False
    boxes = set(area.region.branch(price.element))
    above = (title for offset, title in area.region.subheadings if area.region.end <= offset < price.amount.start)
    return all(
        boxes.isdisjoint(area.region.branch(title)) or similar_names(title.text, heading.text) for title in above
    )


def _opening_lines(area: ProductArea) -> list[str]:
    """The heading and what follows it, as far as the price."""
    count = min(max(area.price.line, 1), _OPENING_LINES) if area.price else _OPENING_LINES
    return [text for _, _, text in area.region.lines(0, count)]


def _is_sorted(document: Document, area: ProductArea) -> bool:
    """Whether a way to sort comes before the price. A product's reviews have theirs after it."""
    menus = document.tree.select(_SORT_MENU)[:1] if area.price else []
    if area.price and any((menu.position or ()) < (area.price.element.position or ()) for menu in menus):
        return True
    return bool(words.SORTING.among([line for line in _opening_lines(area)[1:] if len(line) < 40]))


def _is_counted(lines: list[str]) -> bool:
    return any(len(lines[index]) < 90 and _COUNT.fullmatch(tidy(lines[index])) for index in words.RESULTS.among(lines))


def _kinds_in_words(document: Document, area: ProductArea | None, sentences: int) -> Iterator[PageKind]:
    """One sign from the titles, one from the first sentences, and more from a request for consent above the price."""
    lines = _opening_lines(area)[1 : 1 + sentences] if area and sentences else []
    for texts in (_titles(document, area.heading.text if area else ""), list(map(fold, lines))):
        if any(map(_says_not_found, texts)):
            yield "not_found"
        elif any(map(_says_error, texts)):
            yield "error"
        elif any(map(words.CONSENT.search, texts)):
            yield "wall"
    if area and area.price and sentences:
        yield from repeat("not_found", _hints_of_absence(document, area) - 1)
    if area and area.price and words.TRACKING.among([*_opening_lines(area)[1:], area.price.label.after]):
        captions = [control.text[:80] for _, control in area.region.controls]
        if found := words.ACCEPT.among(captions):  # a banner has both too, but not between heading and price
            yield "wall"
            is_between = any(area.region.end < area.region.controls[at][0] < area.price.amount.start for at in found)
            if is_between or not _is_titled(document, area) or _sells_privacy(area.heading.text, area.price):
                yield "wall"


def _sells_privacy(heading: str, price: Price) -> bool:
    """As in "without ads", on a page that is not about biscuits."""
    is_said = any(words.TRACKING.search(note) and WITHOUT.search(note) for note in price.label.notes)
    return is_said and not words.TRACKING.search(fold(heading))


def _hints_of_absence(document: Document, area: ProductArea) -> int:
    """A page that was not found may say so in any words. Each of these is also on some product's page."""
    lines = area.region.lines(3, 3)
    near = [area.region.element_at(offset) for _, offset, text in lines if text]
    texts = [fold(text) for _, _, text in lines]
    hints = (
        "404" in texts,
        any(words.REGRET.match(text) or words.PAGE_ITSELF.search(text) for text in texts[-3:]),
        any(element.closest(_NAMED_NOT_FOUND) for element in near),
        any(element.closest("a[href='/']") for element in near[-2:] if element != area.heading.element),
        "noindex" in document.meta.get("robots", "").lower(),
    )
    return sum(hints) + (any(hints[:3]) and not _is_titled(document, area))


def _is_titled(document: Document, area: ProductArea) -> bool:
    return any(similar_names(area.heading.text, name) for name in own_names(document))


def _titles(document: Document, heading: str) -> list[str]:
    return [fold(text) for text in (heading, tidy(document.title)) if 0 < len(text) < 120]


def _says_not_found(text: str) -> bool:
    return bool(words.NOT_FOUND.search(text) or _BARE_404.search(text))


def _says_error(text: str) -> bool:
    return bool(words.FAILURE.search(text)) or any(
        words.ERROR.fullmatch(part.strip()) for part in _TITLE_PARTS.split(text)
    )


def _likely_kind(
    document: Document, area: ProductArea | None, markup: list[Reading], state: list[StateObject], is_claimed: bool
) -> PageKind:
    if area and not (is_claimed or state) and _only_features(document, area):
        return refusal_kind(document, area.heading.text) or "other"
    if area and _plainly_sells(area):  # an error page may recommend a product
        heading = fold(area.heading.text)
        return "not_found" if len(heading.split()) <= _ERROR_WORDS and words.NOT_FOUND.search(heading) else "product"
    if refusal := refusal_kind(document, area.heading.text if area else "", _opening_words(document, area)):
        return refusal
    if area and not (area.price or area.buttons or is_claimed or state) and _apologises(document, area):
        return "error"
    if any(reading.verdict == "listing" for reading in markup):
        return "listing"
    kind = _kind_by_layout(document, area)
    if kind == "listing" and any(map(is_one_article, state)):  # only the recommendations were drawn on the server
        return "product"
    if kind != "other":
        return kind
    return "product" if is_claimed or state else _obstacle(document, area) or "other"


def _apologises(document: Document, area: ProductArea) -> bool:
    """The "unavailable" on such a page is no product's stock."""
    titles = _titles(document, area.heading.text)
    is_sorry = words.REGRET.fullmatch(fold(area.heading.text).strip("¡!.… "))
    return area.is_sold_out and bool(is_sorry or any(map(_says_error, titles)))


def _only_features(document: Document, area: ProductArea) -> bool:
    """The price stands under another name than the heading, and nothing says that the heading is a product's."""
    if not area.is_under_other_name or area.heading.is_product_title or "sku" in area.labelled:
        return False
    return not _is_titled(document, area) or words.REGRET.match(fold(area.heading.text)) is not None


def _obstacle(document: Document, area: ProductArea | None) -> PageKind | None:
    """What stands in the place of a page's content. Banners and login forms are also in every page's frame."""
    content = document.content
    text = tidy(shown_text(content)) if content else ""
    heading = area.heading.text if area else ""
    titles = _titles(document, heading)
    if any(words.CONSENT.search(title) or words.LOGIN.search(title) for title in titles):
        return "wall"
    if content and len(text) < _SHORT_PAGE and content.select_one(_PASSWORD):
        return "wall"
    if any(map(_says_error, [*titles, fold(text)] if len(text) < _NOTICE else titles)):
        return "error"
    if _is_shell(document, text):
        return "shell"
    return "wall" if not heading and len(text) < _SHORT_PAGE and words.CONSENT.search(fold(text)) else None


def _is_shell(document: Document, text: str) -> bool:
    if all(map(is_json_ld, document.scripts)):
        return False
    mounts = document.tree.select(_MOUNT)
    return len(text) < _FEW_WORDS or (len(text) < _SHORT_PAGE and any(not each.text.strip() for each in mounts))


def _plainly_sells(area: ProductArea) -> bool:
    return area.is_plain and bool(area.buttons or area.heading.is_product_title or "sku" in area.labelled)


def _claims_a_product(reading: Reading) -> bool:
    """An event counts only where the layout shows tickets for sale, and OpenGraph tags are on every page."""
    is_claim = reading.verdict in ("subject", "ambiguous") and reading.entity_type not in family("Event")
    return is_claim and (reading.source != "opengraph" or bool(reading.offers))


def _opening_words(document: Document, area: ProductArea | None) -> list[str]:
    """Where a page whose heading is "Oops!", or which has none, says what is wrong."""
    if area is None:
        return [element.text[:200] for element in document.tree.select("h2")[:3]]
    is_bare = not (area.price or area.labelled or area.stock or area.buttons)
    return [text for _, _, text in area.region.lines(0, 3)] if is_bare else []


def _kind_by_layout(document: Document, area: ProductArea | None) -> PageKind:
    declared = document.meta.get("og:type", "").lower()
    if area is None:
        is_article = _is_article(document, declared)
        return "article" if is_article else "listing" if count_cards(document) >= _LISTING_CARDS else "other"
    if words.NOT_SELLING.fullmatch(fold(area.heading.text)):
        return "other"
    if area.heading.is_product_title and (area.price or area.heading.element.tag == "h1"):
        return "product"
    has_sku = "sku" in area.labelled
    if not area.is_plain and not (has_sku and area.price) and _is_article(document, declared):
        return "article"
    has_stock = area.stock is not None and (area.stock.is_named or area.is_sold_out)
    signs = has_sku + has_stock + bool(area.buttons)
    # Beside a grid of products, a range of prices is a filter.
    price = area.price
    has_price = price is not None and not price.starts_range and (area.is_priced or price.line > 0)
    if area.cards >= _LISTING_CARDS and not (signs or has_price):
        return "listing"
    if area.price or area.is_sold_out or declared in PRODUCT_TYPES:
        return "product"
    has_real_button = any(button.element.tag != "a" for button in area.buttons)
    in_url = read_url(document)
    # An error page has a reference number too, but not the one in the URL.
    is_addressed = in_url and (signs > has_sku or (has_sku and area.labelled["sku"].text in (document.url or "")))
    return "product" if has_real_button or signs >= 2 or is_addressed else "other"


def refusal_kind(document: Document, heading: str, opening: Sequence[str] = ()) -> PageKind | None:
    """`not_found` or `blocked`, for a page that says so whatever its HTTP status."""
    titles = _titles(document, heading)
    if any(map(_says_not_found, titles)):
        return "not_found"
    if any(len(text) < 120 and words.NOT_FOUND.search(fold(text)) for text in opening):
        return "not_found"
    body = document.tree.select_one("body")
    if body is None or len(document.tree.select("a")) > _FEW_LINKS or len(text := shown_text(body)) > _SHORT_PAGE:
        return None
    notices = [*titles, fold(text)] if len(text) < _NOTICE else titles
    if any(map(words.BLOCKED.search, notices)) or body.select_one(_CHALLENGE):
        return "blocked"
    return "not_found" if not heading and words.NOT_FOUND.search(fold(text[:_NOTICE])) else None


def _is_article(document: Document, declared: str) -> bool:
    if declared == "article" or "article:published_time" in document.meta or _ARTICLE_PATH.search(document.url or ""):
        return True
    return has_type(document, _ARTICLE_TYPE) or document.tree.select_one(_ARTICLE) is not None
