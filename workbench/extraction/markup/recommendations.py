"""Whether a marked-up element stands among other products, which the markup itself does not say."""

from itertools import islice, takewhile

from turbohtml import Element

from workbench.extraction.hints import PAGE_LINK, card_link, hints_of, lineage

_STEMS = ("relat", "sell", "recommend", "similar", "accessor", "recently", "also")
_MAY_RECOMMEND = ", ".join(f"[{name}*={stem} i]" for stem in _STEMS for name in ("class", "id"))
_CARD_LEVELS = 3


def holds_heading(box: Element) -> bool:
    return box.tag == "h1" or box.find("h1") is not None


def is_recommended(element: Element, within: Element | None = None, *, linked: bool = True) -> bool:
    """A box that is named so, and that links to other pages, lies between the element and the item it is `within`."""
    if element.closest(_MAY_RECOMMEND) is None:
        return False
    boxes = takewhile(lambda box: box != within, lineage(element))
    box = next((box for box in boxes if "foreign" in hints_of(box)), None)
    return box is not None and not (linked and box.select_one(PAGE_LINK) is None) and not holds_heading(box)


def is_in_card(offer: Element, within: Element | None) -> bool:
    """The offer has a box to itself, which starts with a link to another page."""
    for box in takewhile(lambda box: box != within, islice(lineage(offer), 1, _CARD_LEVELS + 1)):
        if len(box.find_all(itemprop="offers", limit=2)) > 1 or holds_heading(box):
            return False
        if link := box.select_one(PAGE_LINK):
            return (link.position or ()) < (offer.position or ())
    return False


def is_card(item: Element) -> bool:
    """Its picture and heading, or just a minor heading, lead to a page of its own."""
    named = item.select_one(":is(h3, h4)[itemprop=name], :is(h3, h4) [itemprop=name]")
    is_linked = named is not None and (named.closest(PAGE_LINK) or named.select_one(PAGE_LINK)) is not None
    return card_link(item) is not None or (is_linked and not holds_heading(item))
