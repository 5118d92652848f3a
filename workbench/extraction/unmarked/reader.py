"""The sequence of steps that reads a page without its markup."""

from workbench.currencies import EXPONENTS
from workbench.evidence import Display, Reading, Value
from workbench.extraction.document import Document
from workbench.extraction.unmarked.configured import read_configured
from workbench.extraction.unmarked.embedded import price_in, read_embedded
from workbench.extraction.unmarked.heading import Heading, find_heading, own_names
from workbench.extraction.unmarked.identifiers import identifier_in_url
from workbench.extraction.unmarked.kinds import page_kind, refusal_kind
from workbench.extraction.unmarked.selectors import path_to, unambiguous_selectors
from workbench.extraction.unmarked.showcase import Showcase, read_showcase
from workbench.extraction.unmarked.state import objects_named
from workbench.extraction.unmarked.stated_currency import stated_currency
from workbench.extraction.unmarked.visible import read_visible, shown_prices, spots_of
from workbench.settings import Site


def read_unmarked(document: Document, site: Site, markup: list[Reading]) -> tuple[Display, list[Reading]]:
    """What the page displays, and the readings of `selector`, `embedded`, `visible` and `url`, in that order.

    The markup helps to find the heading, and has no say in which price is shown.
    """
    titles = [reading.fields["title"].raw for reading in markup if "title" in reading.fields]
    heading = find_heading(document, titles)
    configured = read_configured(document, site)
    if site.entity != "Product":
        display, readings = _read_other_entity(document, heading)
    else:
        display, readings = _read_product(document, site, markup, heading, titles)
    return display, [configured, *readings] if configured else readings


def _read_other_entity(document: Document, heading: Heading | None) -> tuple[Display, list[Reading]]:
    text = heading.text if heading else None
    refusal = refusal_kind(document, text or "")
    if heading is None or refusal:
        return Display(refusal or "other", text), []
    title = Value(heading.text, path_to(heading.element))
    return Display("other", text), [Reading("visible", fields={"title": title})]


def _read_product(
    document: Document, site: Site, markup: list[Reading], heading: Heading | None, titles: list[str]
) -> tuple[Display, list[Reading]]:
    names = [heading.text, *titles] if heading else titles or own_names(document)
    products = list(objects_named(document, names))
    echoes = {amount for product in products if (price := price_in(product)) for amount in price.meanings}
    showcase = read_showcase(heading, site.decimal_mark, echoes) if heading else None
    display = Display(page_kind(document, showcase, markup, bool(products)), heading.text if heading else None)
    if display.kind != "product":
        return display, []
    shown = showcase.price.amount if showcase and showcase.price else None
    # Searching the whole page for a code is dear, and needless beside one that is stated with the price.
    has_code = (shown and shown.code) or (
        _states_currency(markup) and not any("variants" in p.members for p in products)
    )
    embedded = read_embedded(document, products, shown, None if has_code else stated_currency(document, shown))
    visible = None
    if showcase:
        states_stock = any(offer.availability for reading in (*markup, embedded) if reading for offer in reading.offers)
        visible = read_visible(document, showcase, states_stock)
        display.prices = shown_prices(showcase)
        display.spots = unambiguous_selectors(document.tree, spots_of(showcase))
        if embedded:
            _defer_to_page(embedded, showcase)
    identifier = next(filter(None, map(identifier_in_url, filter(None, [document.url, *document.own_urls]))), None)
    from_url = Reading("url", fields={"sku": identifier}) if identifier else None
    return display, [reading for reading in (embedded, visible, from_url) if reading]


def _states_currency(markup: list[Reading]) -> bool:
    offers = (offer for reading in markup for offer in reading.offers)
    return any(offer.price and offer.currency and offer.currency.raw in EXPONENTS for offer in offers)


def _defer_to_page(embedded: Reading, showcase: Showcase) -> None:
    """State outranks the page in the merge, but where they differ it is the page that the shopper sees."""
    if "sku" in showcase.labelled:
        embedded.fields.pop("sku", None)
    if showcase.stock and len(embedded.offers) == 1:
        stated = embedded.offers[0].availability
        if stated and stated.raw != showcase.stock.availability:
            embedded.offers[0].availability = None
