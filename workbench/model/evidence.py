"""All that a record is computed from, so that records can be redone without the page.

Evidence is stored as JSON. A new member needs a default, and none may be renamed without a store migration.
"""

from datetime import datetime
from typing import Any, Literal

from msgspec import Struct, field

from workbench.model.codes import PageKind
from workbench.model.sources import MARKUP_SOURCES, Source
from workbench.model.warnings import RecordWarning

PriceRole = Literal["current", "former", "member", "bulk", "unit", "instalment", "used", "other"]


class Value(Struct, frozen=True, omit_defaults=True, gc=False):
    """Text as a source gave it, and where: a block and path, or a selector."""

    raw: str
    pointer: str
    exact: bool = False  # an amount whose dot is certainly the decimal point


class Offer(Struct, omit_defaults=True):
    """One way to buy the subject or a variant of it. Nothing here is validated yet."""

    price: Value | None = None
    high_price: Value | None = None
    list_price: Value | None = None
    rival_prices: list[Value] = []  # further values of `price` in the same offer
    currency: Value | None = None
    availability: Value | None = None
    valid_from: Value | None = None
    valid_until: Value | None = None
    tax_included: bool | None = None
    variant: str | None = None  # shared by the offers of one variant
    identity: dict[str, Value] = {}  # the variant's own title, sku, mpn, gtin and image
    options: dict[str, str] = {}
    selected: bool = False  # the page's URL names this variant
    aggregate: bool = False
    offer_count: int | None = None
    on_sale: bool = False  # while it lasts, it replaces the regular price of the same variant
    used: bool = False
    restricted: bool = False  # its only price is for members, subscribers, bulk orders or a unit

    @property
    def spans_variants(self) -> bool:
        """It is a range over the whole product, so it is no variant's own."""
        return self.aggregate and self.variant is None


class Candidate(Struct, omit_defaults=True):
    """An entity that might be the page's subject."""

    title: str | None
    pointer: str
    url: str | None = None
    signs: list[str] = []
    chosen: bool = False


class Property(Struct):
    """A typed value of an entity other than a product."""

    value: Any
    pointer: str


class Reading(Struct, omit_defaults=True):
    """What one source says about the page's subject."""

    source: Source
    verdict: Literal["subject", "ambiguous", "listing", "none"] = "subject"
    reason: str = ""
    identified: bool = False  # tied to this page by a URL, an identifier or the heading
    entity_type: str | None = None
    fields: dict[str, Value] = {}  # keyed by the record's field names; prices and stock are in `offers`
    offers: list[Offer] = []
    properties: dict[str, Property] = {}
    candidates: list[Candidate] = []
    warnings: list[RecordWarning] = field(default_factory=list, name="notices")

    @property
    def is_one_product(self) -> bool:
        """Category pages dress up as a Product with a range of prices, to get stars in search results."""
        return "sku" in self.fields or any(not offer.aggregate for offer in self.offers)


class Block(Struct, omit_defaults=True):
    """One piece of markup as masked JSON. Of a block that cannot be parsed, only an excerpt is kept."""

    syntax: Source
    number: int  # from 1, within its syntax
    line: int | None = None
    text: str = ""
    error: str | None = None


class ShownPrice(Struct, omit_defaults=True):
    """An amount that a visitor sees with the page's main product."""

    amount: str  # an exact decimal
    text: str
    pointer: str
    role: PriceRole = "current"
    currency: str | None = None  # only an ISO code written beside it
    sign: str | None = None
    before_tax: bool = False
    starts_range: bool = False  # as in "From $30" and "$30 to $60"
    is_inferred: bool = False  # its role follows from another amount beside it, which may have unread conditions
    with_tax: bool = False  # a note after it speaks of tax, and does not exclude it


class Display(Struct, omit_defaults=True):
    """What the page shows a visitor."""

    kind: PageKind = "other"
    heading: str | None = None
    prices: list[ShownPrice] = []
    is_independent: bool = False  # read without knowing the markup's amount, which older evidence was not
    grouped: dict[str, str] = {}  # amounts whose lone separator was taken to group thousands, each with it
    signs: dict[str, list[str]] = {}  # what is written beside amounts that have no code and are not among `prices`
    is_proven: bool = False  # several signs agree on a kind that is no product's, so tags and markup yield to it
    # Field, then robust selector, then the value it finds here: a learned selector needs no HTML.
    selector_values: dict[str, dict[str, str]] = field(default_factory=dict, name="spots")


class Evidence(Struct, omit_defaults=True):
    url: str | None  # as it was asked for
    fetched_at: datetime
    entity: str = "Product"  # the type that was looked for
    final_url: str | None = None  # where a redirect ended
    own_urls: list[str] = []  # what the page calls itself: its canonical link and `og:url`
    base_url: str | None = None  # from `<base>`
    language: str | None = None
    headings: list[str] = []  # its `<h1>`s, then its titles
    recommended: list[str] = []  # pointers to the blocks that stand among its recommendations, or in a template
    invalid_types: list[str] = []  # the types that its invalid blocks name
    http_status: int | None = None
    failure: str | None = None
    gated: bool = False
    platform: str | None = None
    shopify_key: str | None = None  # host, market and handle
    is_shopify_response: bool = False
    shape: list[str] = []  # such as `json-ld:Product.offers.price`, or `json-ld:!invalid`
    readings: list[Reading] = []
    display: Display = field(default_factory=Display)
    extra: dict[str, str] | None = None  # the source's own columns
    blocks: list[Block] = []  # stored apart, since they expire

    @property
    def served_url(self) -> str | None:
        """Where the body came from, which is what its markup and links refer to."""
        return self.final_url or self.url

    @property
    def has_expired(self) -> bool:
        """The page had markup, and its raw blocks are gone."""
        has_markup = any(path.partition(":")[0] in MARKUP_SOURCES for path in self.shape)
        return has_markup and not self.blocks and not self.gated

    def reading(self, source: Source) -> Reading | None:
        return next((reading for reading in self.readings if reading.source == source), None)
