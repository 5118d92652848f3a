"""Other candidates that are the subject again, or variants of it that are written beside it."""

from workbench.extraction.graph import Node
from workbench.extraction.subject.addresses import PageIdentity
from workbench.extraction.subject.candidates import GTINS, URL, Contender, urls_of
from workbench.extraction.subject.variants import options_of
from workbench.extraction.text import same_name, similar_names, words

_BEFORE_AN_OPTION = ("", "-", "–", "—", ",", "/", "(", "|", ":")


def gather_relatives(subject: Contender, everyone: list[Contender], page: PageIdentity) -> None:
    """Give the subject its twins and its variants."""
    own_skus = subject.identifiers("sku", *GTINS)
    relatives = [each for each in everyone if each is not subject and is_relative(subject, each, page)]
    siblings = {each for each in relatives if _is_sibling(subject, each, own_skus, page)}
    subject.twins = [each.head for each in relatives if each not in siblings]
    if not siblings:
        subject.variants = subject.variants or next((each.variants for each in relatives if each.variants), [])
    elif subject.head.is_a("ProductGroup"):
        subject.variants = [each.head for each in everyone if each in siblings]
    else:  # the subject is one variant among them, of a group that the markup leaves out
        subject.variants = [each.head for each in everyone if each in siblings or each is subject]
        subject.head = Node(subject.head.syntax, subject.head.pointer)


def is_relative(one: Contender, other: Contender, page: PageIdentity) -> bool:
    if _share_identifier(one, other):
        return True
    if other.is_aside or (other.is_elsewhere and not one.is_elsewhere):
        return False
    name, other_name = one.name or "", other.name or ""
    if not one.head.is_a("Product"):  # two nights of one show share a name
        same_time = one.head.text("startDate", "datePosted") == other.head.text("startDate", "datePosted")
        return same_time and same_name(name, other_name)
    both_are_here = URL in one.signs and URL in other.signs
    if not name or not other_name:
        return both_are_here
    if same_name(name, other_name):
        return not other.is_elsewhere or urls_of(one.head) == urls_of(other.head)
    if both_are_here and _query(one, page) != _query(other, page):
        return True
    if any(_names_variant(name, heading) and _names_variant(other_name, heading) for heading in page.headings):
        return True
    is_review_stub = URL in other.signs and not other.head.all("offers") and not other.identifiers("sku")
    return is_review_stub and similar_names(name, other_name)


def _is_sibling(subject: Contender, other: Contender, own_skus: set[str], page: PageIdentity) -> bool:
    """A variant has an offer, and a SKU, an address or a name of its own."""
    if subject.variants or other.variants or not (other.head.is_a("Product") and other.head.all("offers")):
        return False
    skus = other.identifiers("sku", *GTINS)
    if skus & own_skus or _is_from_another_template(subject, other, page):
        return False
    if subject.head.is_a("ProductGroup") or (skus and own_skus):
        return True
    queries = _query(subject, page), _query(other, page)
    is_readdressed = None not in queries and queries[0] != queries[1]
    is_renamed = not same_name(subject.name or "", other.name or "")
    return bool(subject.head.all("offers")) and (is_renamed or is_readdressed)


def _is_from_another_template(subject: Contender, other: Contender, page: PageIdentity) -> bool:
    """One loop writes all variants alike. A second plug-in writes its own block, with other properties or name."""
    one, two = subject.head, other.head
    if one.is_a("ProductGroup") or one.pointer.partition("]")[0] == two.pointer.partition("]")[0]:
        return False
    if _query(subject, page) != _query(other, page) or options_of(one, one) != options_of(two, two):
        return False
    names = subject.name or "", other.name or ""
    if same_name(*names):
        return bool((one.properties.keys() ^ two.properties.keys()) - {*GTINS, "mpn", "image"})
    return all(any(same_name(name, heading) for heading in page.headings) for name in names)  # heading and title


def _share_identifier(one: Contender, other: Contender) -> bool:
    """Templates repeat one SKU on unrelated products, so the names must not contradict it."""
    if one.name and other.name and not similar_names(one.name, other.name):
        return False
    return any(
        other.identifiers(*names) & {value.raw for value in one.head.values(*names)} for names in (("sku",), GTINS)
    )


def _query(contender: Contender, page: PageIdentity) -> frozenset[tuple[str, str]] | None:
    return next((page.address(url).query for url in urls_of(contender.head)), None)


def _names_variant(name: str, heading: str) -> bool:
    """`Field Cap - Moss` is a variant of `Field Cap`, but `Field Cap Brush` is another product."""
    if not words(heading) or not name.casefold().startswith(heading.casefold()):
        return False
    return name[len(heading) :].lstrip()[:1] in _BEFORE_AN_OPTION
