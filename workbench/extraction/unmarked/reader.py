"""The sequence of steps that reads a page without its markup."""

from workbench.evidence import Display, Reading, Value
from workbench.extraction.document import Document
from workbench.extraction.unmarked.configured import read_configured
from workbench.extraction.unmarked.embedded import amounts_in_state, read_embedded
from workbench.extraction.unmarked.heading import Heading, find_heading, own_names
from workbench.extraction.unmarked.identifiers import read_url
from workbench.extraction.unmarked.kinds import page_kind, refusal_kind
from workbench.extraction.unmarked.selectors import path_to, selector_table
from workbench.extraction.unmarked.showcase import Showcase, borne_out, read_showcase
from workbench.extraction.unmarked.state import find_products
from workbench.extraction.unmarked.stated_currency import code_stated_with
from workbench.extraction.unmarked.visible import read_visible, shown_prices, spots_of
from workbench.settings import Site


def read_unmarked(document: Document, site: Site, markup: list[Reading]) -> tuple[Display, list[Reading]]:
    """What the page displays, and the readings of `selector`, `embedded`, `visible` and `url`, in that order.

    The markup helps to find the heading, and has no say in which price is shown.
    """
    titles = [reading.fields["title"].raw for reading in markup if "title" in reading.fields]
    heading = find_heading(document, titles)
    configured = read_configured(document, site)
    if not site.sells_products:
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
    showcase = read_showcase(heading, site.decimal_mark) if heading else None
    wants_state = _wants_state(site, markup, showcase)
    names = [*([heading.text] if heading else []), *titles, *own_names(document)]
    products = find_products(document, names) if wants_state else []
    if showcase and products:
        showcase = borne_out(showcase, amounts_in_state(products))
    display = Display(page_kind(document, showcase, markup, bool(products)), heading.text if heading else None)
    if showcase and display.kind in ("product", "other"):  # a learned selector may know what the layout does not
        display.spots = selector_table(spots_of(showcase))
    if display.kind != "product":
        return display, []
    embedded = read_embedded(document, products, showcase, markup) if wants_state else None
    visible = None
    if showcase:
        offers = (offer for reading in (*markup, embedded) if reading for offer in reading.offers)
        visible = read_visible(showcase, stock_is_stated=any(offer.availability for offer in offers))
        display.prices = shown_prices(showcase)
    return display, [reading for reading in (embedded, visible, read_url(document)) if reading]


def _wants_state(site: Site, markup: list[Reading], showcase: Showcase | None) -> bool:
    """Searching the scripts is the dearest step, and adds nothing to markup that is full and borne out by the page."""
    if site.sources or site.placeholders or showcase is None or showcase.price is None:
        return True
    offers = [offer for reading in markup for offer in reading.offers]
    has_sku = "sku" in showcase.labelled or any("sku" in reading.fields for reading in markup)
    has_stock = any(offer.availability for offer in offers)
    return not (has_sku and has_stock and code_stated_with(showcase.price.value, markup))
