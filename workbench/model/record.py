"""The validated result for a page: the table of its fields, and the trace of how each was decided."""

from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Any, Literal, NamedTuple, get_args, get_type_hints

from msgspec import Struct, field, json

from workbench.model.codes import Availability, Grain, PageKind, PriceTrust, Status
from workbench.model.evidence import Reading, Value
from workbench.model.sources import Source
from workbench.model.warnings import NullReason, RecordWarning, WarningCode

GTINS = ("gtin", "gtin13", "gtin12", "gtin14", "gtin8")


class Provenance(Struct, frozen=True):
    """Where a field's value came from."""

    pointer: str
    raw: str
    replaces: Source | None = None  # an earlier source whose value failed validation; None where it filled a gap
    because: WarningCode | None = None


class FieldRule(NamedTuple):
    """How a field is read from a page's sources."""

    check: Literal["text", "name", "identifier", "gtin", "prose", "url", "offer", "rating"]  # see merge/validation.py
    properties: tuple[str, ...] = ()  # those of a schema.org product that hold a text field, best first
    inner: tuple[str, ...] = ("name",)  # where such a property holds an object, those that stand for it


class Record(Struct):
    """The table of fields. A row has a name and a type, which make its column, then its doc line and any rule."""

    source_url: Annotated[
        str | None, "The URL that was asked for: from the page's source, else `--url`, else its canonical link."
    ]
    host: Annotated[
        str, "Lower case, without a leading `www.`, and in ASCII (`xn--`); `unknown` for a page with no URL."
    ]
    fetched_at: Annotated[datetime, "When the page was fetched, in UTC. Dates in the markup are judged against it."]
    final_url: Annotated[str | None, "Where a redirect ended; null without one."] = None
    canonical_url: Annotated[str | None, "What the page calls itself: its canonical link, else `og:url`."] = None
    market: Annotated[
        str | None, "The storefront within the host, such as `uk` for `/uk/`. See [Markets](settings.md#markets)."
    ] = None
    entity_type: Annotated[
        str | None, "The subject's schema.org type, such as `Product`, `ProductGroup` or `MusicEvent`."
    ] = None
    status: Annotated[Status, "See [Status](#status)."] = "ok"
    status_reason: Annotated[str | None, "Why the status is not `ok`, in words."] = None
    grain: Annotated[Grain, "`product` for one record a page, `variant` for one a variant."] = "product"
    title: Annotated[
        str | None,
        "The subject's name. Like all text, it has its entities decoded and its white space folded.",
        FieldRule("text", ("name", "headline", "title")),
    ] = None
    brand: Annotated[str | None, "The brand's name.", FieldRule("name", ("brand",))] = None
    sku: Annotated[
        str | None,
        "The shop's own identifier for the product, never the MPN. One that reads like a name yields to a later "
        "source's. A variant that the URL selects gives its own.",
        FieldRule("identifier", ("sku", "productGroupID", "productID"), inner=("value",)),
    ] = None
    mpn: Annotated[str | None, "The manufacturer's part number.", FieldRule("identifier", ("mpn",))] = None
    gtin: Annotated[
        str | None,
        "8, 12, 13 or 14 digits with a valid check digit. An ISBN-10 becomes its ISBN-13.",
        FieldRule("gtin", (*GTINS, "isbn", "ean", "upc"), inner=("value",)),
    ] = None
    category: Annotated[
        str | None,
        "The shop's category for the product.",
        FieldRule("text", ("category",), inner=("name", "codeValue")),
    ] = None
    description: Annotated[
        str | None,
        "Text without tags. The visible page outranks the markup here, since markup often shortens it.",
        FieldRule("prose", ("description",)),
    ] = None
    image: Annotated[
        str | None, "The first image's absolute URL.", FieldRule("url", ("image",), inner=("contentUrl", "url"))
    ] = None
    variant_sku: Annotated[str | None, "The variant's SKU, at variant grain or where the URL selects one."] = None
    options: Annotated[dict[str, str], "The variant's size, colour and so on."] = {}
    price: Annotated[
        str | None,
        "What any visitor pays now for one new item, as an exact decimal string. Present even when quarantined.",
        FieldRule("offer"),
    ] = None
    price_minor: Annotated[
        int | None,
        "The lowest selling price, as an integer in the currency's ISO minor unit. Null unless the price can be used.",
    ] = None
    price_high_minor: Annotated[
        int | None, "The highest, likewise. Equal to `price_minor` where there is one price."
    ] = None
    list_price_minor: Annotated[
        int | None, "The former or list price that goes with `price`, if it is higher.", FieldRule("offer")
    ] = None
    currency: Annotated[
        str | None,
        "An ISO 4217 code that the page states, or that the site's settings give and the page's sign allows. Never "
        "derived from a symbol.",
        FieldRule("offer"),
    ] = None
    currency_exponent: Annotated[int | None, "The decimals of the minor unit: 2 for EUR, 0 for JPY, 3 for KWD."] = None
    price_trust: Annotated[
        PriceTrust | None,
        "`confirmed`, `single_source` or `disputed`; null where `price_minor` is. See [Trust](#trust).",
    ] = None
    markup_price: Annotated[str | None, "The amount that the markup states, whichever price was chosen."] = None
    displayed_price: Annotated[str | None, "The current price that the page shows, whatever the markup says."] = None
    tax_included: Annotated[bool | None, "What the markup says of tax; null where it is silent."] = None
    offer_count: Annotated[int | None, "How many offers or variants the price's source lists or counts."] = None
    null_reason: Annotated[NullReason | None, "Why `price_minor` is null. See [Null reasons](#null-reasons)."] = None
    availability: Annotated[
        Availability | None,
        "Best first: `in_stock`, `limited`, `in_store_only`, `made_to_order`, `preorder`, `backorder`, "
        "`out_of_stock`, `discontinued`. Null is unknown. A product has the best among its new variants.",
        FieldRule("offer"),
    ] = None
    displayed_availability: Annotated[Availability | None, "The stock that the page shows."] = None
    rating: Annotated[float | None, "The site's own figure, as it states it.", FieldRule("rating")] = None
    rating_best: Annotated[float | None, "The top of the rating's scale. Where it is null, the scale ends at 5."] = None
    rating_count: Annotated[int | None, "How many ratings the site counts."] = None
    properties: Annotated[
        dict[str, Any],
        "The typed values of an entity other than a product. See [Other entities](markup.md#other-entities).",
    ] = {}
    field_sources: Annotated[
        dict[str, str], "Each filled field's source. A configured currency has the source `settings`."
    ] = {}
    provenance: Annotated[
        dict[str, Provenance],
        "Each field's `pointer` (block and path, or selector) and `raw` text. Where an earlier source's value "
        "failed validation, `replaces` names that source and `because` the warning. Both are null where a gap was "
        "filled.",
    ] = {}
    source_format: Annotated[Source | None, "The source that gave most fields."] = None
    coverage: Annotated[
        float, "The share of the filled tracked fields that came from a structured source; 0 when none is filled."
    ] = 0.0
    warnings: Annotated[
        list[RecordWarning], "A list of `code`, `field` and `message`, with at most three of one code on one field."
    ] = []
    extra: Annotated[
        dict[str, str] | None,
        "The columns that came with the page and are not ours, as text: `extra['crawl_id']`. Null without any. See "
        "[Your own columns](sources.md#your-own-columns).",
    ] = None
    extractor_version: Annotated[str, "The version of the code that made the record."] = ""
    settings_hash: Annotated[str, "A digest of the site's settings that made the record."] = ""

    def to_dict(self) -> dict[str, Any]:
        """In plain JSON types, as `workbench extract --format jsonl` prints it."""
        return json.decode(json.encode(self, enc_hook=str), type=dict[str, Any])


COLUMNS = {name: get_args(row)[1:] for name, row in get_type_hints(Record, include_extras=True).items()}
# What a selector, a placeholder or an order of sources can be set for.
FIELDS: dict[str, FieldRule] = {
    name.removesuffix("_minor"): rule for name, (_, *rules) in COLUMNS.items() for rule in rules
}
TEXT_FIELDS = tuple(name for name, rule in FIELDS.items() if rule.properties)
LEADING_FIELDS = ("title", "price", "list_price", "currency", "availability")  # where fields are shown

if TYPE_CHECKING:
    Field = str
else:
    Field = Literal[*FIELDS]


class SelectorCheck(Struct, frozen=True):
    """Whether what a selector found on one page agreed with that page's markup."""

    field: str
    selector: str
    agrees: bool


class PageFacts(Struct):
    """What rates and learning need to know about a page, beyond its record."""

    page_kind: PageKind = "other"  # `product` also for a page about the site's other entity type
    markup_null_reason: NullReason | None = None  # None where the page's own markup gives a usable price
    filled_fields: list[str] = []  # among the tracked ones
    structured_fields: list[str] = []
    selector_checks: list[SelectorCheck] = field(default_factory=list, name="lessons")
    wants_selector: bool = False  # a learned selector could change the record


class Context(Struct, frozen=True):
    """What other pages contribute to this one."""

    learned: dict[str, str] = {}  # field to selector, from earlier weeks
    companion: Reading | None = None  # from Shopify's response for the same product


class Claim(Struct):
    """What one source says about one field, and what became of it."""

    source: str  # a source's name, or `settings` for a configured currency
    value: Value  # of several offers, the one that stands for the source
    # Text, a code or a stock; a list price's amount; a price's lowest and highest; a rating with its top and count.
    # None where the value could not be read, or was set aside unread.
    parsed: Any = None
    fate: Literal["used", "refused", "unused"] = "unused"  # a quarantined price is used, for want of a better one
    why: str = ""  # what its rank and its warnings do not say
    warnings: list[RecordWarning] = []  # of its own value; the last is the one that refused it
    conflict: RecordWarning | None = None  # with the claim that is used, or, for that one, with what the page shows
    # Of prices only:
    follows_page: bool = False  # the source has several, and the page chose among them
    confirms: bool = False  # it agrees with the claim that is used, and is independent of it
    is_disputed: bool = False  # it is used, the page contradicts it, and nothing settles that


# How each field was decided: its claims, in the order in which they were tried.
# A record is written from this, and whatever explains a record reads it.
Trace = dict[str, list[Claim]]


def used_claim(claims: list[Claim]) -> Claim | None:
    return next((claim for claim in claims if claim.fate == "used"), None)


class Outcome(Struct):
    """Rates count `summary`, the page at product grain, so fifty variants do not weigh fifty times."""

    summary: Record
    facts: PageFacts
    variants: list[Record] = []  # only at variant grain
    trace: Trace = {}  # of `summary`; never stored, since the evidence gives it again

    @property
    def records(self) -> list[Record]:
        return self.variants or [self.summary]
