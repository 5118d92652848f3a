"""All that a page says without markup: what a visitor sees, its embedded state, its URL and configured selectors."""

from decimal import Decimal

from workbench.extraction.document import Document, is_shopify
from workbench.extraction.markup.graph import member_name
from workbench.extraction.shopify import variant_in
from workbench.extraction.unmarked.amounts import find_amounts
from workbench.extraction.unmarked.currency import code_stated_with
from workbench.extraction.unmarked.embedded import is_for_sale, read_embedded
from workbench.extraction.unmarked.headings import Heading, find_heading, own_names
from workbench.extraction.unmarked.identifiers import read_url, sku_far_away
from workbench.extraction.unmarked.kinds import page_kind, refusal_kind
from workbench.extraction.unmarked.product_area import ProductArea, read_area
from workbench.extraction.unmarked.region import region_of_text, shown_text
from workbench.extraction.unmarked.selector_values import read_configured, selector_table
from workbench.extraction.unmarked.selectors import path_to, robust_selectors
from workbench.extraction.unmarked.state import StateObject, find_nameless, find_products
from workbench.extraction.unmarked.stock import parse_stock
from workbench.extraction.unmarked.texts import main_text
from workbench.extraction.unmarked.visible import read_visible, shown_prices
from workbench.extraction.values import stated_amounts
from workbench.model.codes import UNRECOGNISED
from workbench.model.evidence import Display, Reading, Value
from workbench.model.money import EXPONENTS
from workbench.settings import Site

__all__ = ["main_text", "parse_stock", "read_unmarked", "robust_selectors"]
# Above this, scripts that are not declared as JSON are searched only for a price that the page does not plainly show.
_LARGE_PAGE = 300_000
_SEARCHED_ELEMENTS = 3000


def read_unmarked(document: Document, site: Site, markup: list[Reading]) -> tuple[Display, list[Reading]]:
    """What the page displays, and the readings of `selector`, `embedded`, `visible` and `url`, in that order.

    The markup's title helps to find the heading. Its offers have no say in which price is shown.
    """
    names = [reading.fields["title"].raw for reading in markup if "title" in reading.fields] + own_names(document)
    heading = find_heading(document, names)
    if site.sells_products:
        display, readings = _read_product(document, site, markup, heading, names)
    else:
        display, readings = _read_other_entity(document, heading)
    found = [reading for reading in (read_configured(document, site), *readings) if reading]
    display.signs = _signs_elsewhere(document, display, markup + found)
    return display, found


def _signs_elsewhere(document: Document, display: Display, readings: list[Reading]) -> dict[str, list[str]]:
    """A currency setting is held to the sign beside an amount, also where the layout shows no price of its own."""
    offers = [offer for reading in readings for offer in reading.offers]
    wanted = stated_amounts([offer for offer in offers if not (offer.currency and offer.currency.raw in EXPONENTS)])
    wanted |= set() if display.prices else set(map(Decimal, display.selector_values.get("price", {}).values()))
    if not wanted or not document.content or any(Decimal(price.amount) in wanted for price in display.prices):
        return {}
    signs: dict[str, list[str]] = {}
    for amount in find_amounts(region_of_text(shown_text(document.content, _SEARCHED_ELEMENTS))):
        if amount.value in wanted and (sign := amount.code or amount.sign):
            signs[f"{amount.value:f}"] = sorted({sign, *signs.get(f"{amount.value:f}", ())})
    return signs


def _read_other_entity(document: Document, heading: Heading | None) -> tuple[Display, list[Reading | None]]:
    text = heading.text if heading else None
    refusal = refusal_kind(document, text or "")
    if heading is None or refusal:
        return Display(refusal or "other", text), []
    title = Value(heading.text, path_to(heading.element))
    return Display("other", text), [Reading("visible", fields={"title": title})]


def _read_product(
    document: Document, site: Site, markup: list[Reading], heading: Heading | None, names: list[str]
) -> tuple[Display, list[Reading | None]]:
    area = read_area(heading) if heading else None
    products = _products_in_state(document, site, markup, area, [heading.text, *names] if heading else names)
    kind, is_proven = page_kind(document, area, markup, products)
    display = Display(kind, heading.text if heading else None, is_proven=is_proven, is_independent=True)
    if area and display.kind in ("product", *UNRECOGNISED):  # a learned selector may know what the layout does not
        display.selector_values = selector_table(area)
        display.grouped = {f"{price.value:f}": mark for price in area.prices if (mark := price.amount.group_mark)}
    if display.kind != "product":  # a price from a selector would still need the page's currency
        return display, [read_embedded(document, [], area, markup)] if "price" in display.selector_values else []
    if area and not _has_sku(markup) and "sku" not in area.labelled:
        button = next((button.element for button in area.buttons), None)
        if sku := sku_far_away(document, area.heading.element, button):
            area.labelled["sku"] = sku
    if area and area.buttons and not (products or area.price or _offers_have("price", markup)):
        products = find_nameless(document)
    embedded = read_embedded(document, products, area, markup)
    if area is None:
        return display, [embedded, read_url(document)]
    display.prices = shown_prices(area)
    stock_is_stated = _offers_have("availability", [*markup, *filter(None, [embedded])])
    visible = read_visible(area, stock_is_stated and not is_for_sale(embedded), _is_called_sold_out(document, markup))
    return display, [embedded, visible, read_url(document)]


def _is_called_sold_out(document: Document, markup: list[Reading]) -> bool:
    """The markup says so of the whole product, and the URL selects no variant."""
    stated = {offer.availability.raw for reading in markup for offer in reading.offers if offer.availability}
    is_of_variant = _offers_have("selected", markup) or variant_in(document.url)
    return {member_name(text) for text in stated} in ({"outofstock"}, {"soldout"}) and not is_of_variant


def _offers_have(member: str, readings: list[Reading]) -> bool:
    return any(getattr(offer, member) for reading in readings for offer in reading.offers)


def _has_sku(markup: list[Reading]) -> bool:
    return any(
        "sku" in reading.fields or any("sku" in offer.identity for offer in reading.offers) for reading in markup
    )


def _products_in_state(
    document: Document, site: Site, markup: list[Reading], area: ProductArea | None, names: list[str]
) -> list[StateObject]:
    """Searching the scripts is dear, and adds nothing to markup that is full and borne out by the page."""
    if site.searches_all_scripts or area is None:
        return find_products(document, names)
    is_borne_out = area.price and code_stated_with(area.price.value, markup)
    is_full = _offers_have("availability", markup) and (_has_sku(markup) or "sku" in area.labelled)
    if is_borne_out and is_full and (not variant_in(document.url) or _offers_have("selected", markup)):
        return []
    is_settled = area.is_plain or area.is_sold_out
    return find_products(
        document, names, only_json=is_settled and len(document.source) > _LARGE_PAGE and not is_shopify(document)
    )
