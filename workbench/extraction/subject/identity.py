"""Whether a URL in the markup names this page, another page, or one variant on this page."""

import re
from functools import cached_property, lru_cache
from itertools import pairwise
from urllib.parse import unquote

from msgspec import Struct
from msgspec.structs import replace

from workbench.extraction.markup.graph import Node, term
from workbench.extraction.values import words
from workbench.model.evidence import Evidence, Offer
from workbench.model.product_urls import COLLECTION
from workbench.model.urls import absolute_url, host_of, normalise_url, path_and_query, unarchived

# Parameters that name the page itself, as in `index.php?product_id=7`. Others choose a variant or track a visit.
_NAMES_A_PAGE = re.compile(r"p|pid|id|(id_)?(products?|item|article|goods|event|job)_?(id|no|code)?", re.IGNORECASE)

_COLLECTION = re.compile(f"{COLLECTION}(?=/products/)")
_WORD_CHARACTER = re.compile("[a-z0-9]")
_OPTIONS = ("color", "size", "material", "pattern", "suggestedAge", "suggestedGender")


class Address(Struct, frozen=True, gc=False):
    host: str
    path: str
    query: frozenset[tuple[str, str]]

    def is_same_page(self, other: "Address") -> bool:
        if self.path != other.path or self.host != other.host:
            return False
        return not any(_NAMES_A_PAGE.fullmatch(name) for name, _ in self.query ^ other.query)


@lru_cache(maxsize=4096)
def address_of(url: str) -> Address:
    """The URL without what never tells two pages apart: scheme, `www.`, a last slash, Shopify's collection."""
    url = unarchived(url)
    try:
        path, query = path_and_query(normalise_url(url))
    except ValueError:
        return Address("", url, frozenset())
    return Address(host_of(url), _COLLECTION.sub("", path.lower()).rstrip("/"), frozenset(query))


class PageIdentity:
    def __init__(self, evidence: Evidence) -> None:
        self.headings = evidence.headings
        self.recommended = frozenset(evidence.recommended)
        self.fetched_at = evidence.fetched_at
        self.language = (evidence.language or "").lower()
        self.base = evidence.base_url or evidence.served_url
        self.fetched = address_of(evidence.served_url) if evidence.served_url else None
        self.fragment = _fragment(evidence.url or "")
        self._addresses = [address_of(url) for url in (evidence.served_url, *evidence.own_urls) if url]

    def address(self, reference: str) -> Address:
        return address_of(absolute_url(reference, self.base))

    def is_here(self, reference: str) -> bool:
        return any(map(self.address(reference).is_same_page, self._addresses))

    def is_elsewhere(self, reference: str) -> bool:
        """A link to the home page says nothing: templates put it in every `url`."""
        address = self.address(reference)
        return bool(self._addresses and (address.path or address.query)) and not self.is_here(reference)

    def mentions(self, identifier: str) -> bool:
        """Whether the identifier stands in the page's URL as a whole word."""
        lowered = identifier.lower()
        if len(lowered) < 4 or lowered not in self._text:
            return False
        around = self._text.split(lowered)
        return any(not _WORD_CHARACTER.search(before[-1:] + after[:1]) for before, after in pairwise(around))

    @cached_property
    def _text(self) -> str:
        parts = (f"{own.path} {' '.join(value.lower() for _, value in own.query)}" for own in self._addresses)
        return f" {' '.join(parts)} "


def options_of(variant: Node, group: Node) -> dict[str, str]:
    options = {}
    for name in dict.fromkeys([*_OPTIONS, *(term(value.raw) for value in group.values("variesBy"))]):
        if name.lower() in variant.properties:
            named = (node.text("name", "value") for node in variant.nodes(name))
            if text := variant.text(name) or next(filter(None, named), None):
                options[variant.spellings[name.lower()].lower()] = text
    for extra in variant.nodes("additionalProperty"):
        if (label := extra.text("name")) and (text := extra.text("value")):
            options.setdefault(label.lower(), text)
    return options


def select_by_url(located: list[tuple[Offer, list[str]]], page: PageIdentity) -> list[Offer]:
    """The offers, with those marked that the URL picks out. A URL that fits every variant picks none."""
    offers = [offer for offer, _ in located]
    variants = {offer.variant for offer in offers if not offer.spans_variants}
    if page.fetched is None or len(variants) < 2:
        return offers
    fetched = page.fetched
    addressed = [(offer, [page.address(url) for url in urls]) for offer, urls in located if not offer.spans_variants]
    by_query = [offer for offer, addresses in addressed if any(_is_asked_for(each, fetched) for each in addresses)]
    by_shared = [offer for offer, addresses in addressed if any(_shares_query(each, fetched) for each in addresses)]
    by_values = [offer for offer, _ in addressed if _is_named_in(offer, fetched)]
    # Where each variant has a page of its own, the bare address selects.
    by_path = [offer for offer, addresses in addressed if any(map(fetched.is_same_page, addresses))]
    by_path = by_path if all(addresses for _, addresses in addressed) else []
    by_fragment = [offer for offer, urls in located if page.fragment and _has_fragment(offer, urls, page.fragment)]
    for picked in (by_fragment, by_query, by_shared, by_values, by_path):
        chosen = {offer.variant for offer in picked}
        if chosen and chosen != variants:
            return [replace(offer, selected=offer.variant in chosen and not offer.spans_variants) for offer in offers]
    return offers


def _fragment(url: str) -> frozenset[str]:
    """Its parts, in any order, as in `#/size-m/colour-red` or `#93=5&144=8`."""
    fragment = url.partition("#")[2]
    return frozenset(filter(None, re.split("[/&!?]", unquote(fragment).lower())) if fragment else ())


def _has_fragment(offer: Offer, urls: list[str], asked: frozenset[str]) -> bool:
    pairs = frozenset((name, value) for name, _, value in (part.rpartition("=") for part in asked))
    is_addressed = any((own := _fragment(url)) and own <= asked for url in urls)
    return is_addressed or _is_named_in(offer, Address("", "", pairs))


def _is_asked_for(variant: Address, fetched: Address) -> bool:
    return bool(variant.query) and variant.query <= fetched.query and _is_same_path(variant, fetched)


def _shares_query(variant: Address, fetched: Address) -> bool:
    """The markup's URLs may add parameters that the page's lacks, such as the currency."""
    asked = {name for name, _ in fetched.query}
    shared = {pair for pair in variant.query if pair[0] in asked}
    return bool(shared) and shared <= fetched.query and _is_same_path(variant, fetched)


def _is_same_path(variant: Address, fetched: Address) -> bool:
    """Templates leave out the market's prefix, such as `/en-ca`."""
    return variant.path == fetched.path or bool(variant.path and fetched.path.endswith(variant.path))


def _is_named_in(offer: Offer, fetched: Address) -> bool:
    """As in `?sku=HJ-M` or `?size=m&color=rust`."""
    if not fetched.query:
        return False
    asked = {name.lower(): value.lower() for name, value in fetched.query}
    sku = offer.identity["sku"].raw.lower() if "sku" in offer.identity else None
    if sku and (names := [name for name, value in asked.items() if value == sku]):
        is_small_number = sku.isdecimal() and len(sku) < 5  # as a quantity or a page's number is
        return len(sku) > 2 and (not is_small_number or any("sku" in name or "variant" in name for name in names))
    stated = [name for name in offer.options if name in asked]
    return bool(stated) and all(words(offer.options[name]) == words(asked[name]) for name in stated)
