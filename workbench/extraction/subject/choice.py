"""The page's subject: by identity, then by being clearly the fullest. A tie is ambiguous."""

from dataclasses import dataclass
from typing import Literal

from workbench.evidence import Candidate
from workbench.extraction.graph import Node
from workbench.extraction.subject.addresses import PageIdentity
from workbench.extraction.subject.candidates import (
    GTINS,
    HEADING,
    IDENTIFIER,
    LIKE_HEADING,
    SIGNS,
    URL,
    Contender,
    contenders,
    urls_of,
)
from workbench.extraction.text import is_mostly_in, same_name, similar_names, words

_CANDIDATES_KEPT = 20


@dataclass(slots=True)
class Choice:
    verdict: Literal["subject", "ambiguous", "listing", "none"]
    reason: str
    contenders: list[Contender]
    subject: Contender | None = None

    def candidates(self) -> list[Candidate]:
        ranked = sorted(self.contenders, key=lambda each: each is not self.subject)[:_CANDIDATES_KEPT]
        return [
            Candidate(
                each.name, each.head.pointer, next(iter(urls_of(each.head)), None), _signs(each), each is self.subject
            )
            for each in ranked
        ]


def _signs(contender: Contender) -> list[str]:
    against = ["its URL is another page's"] * contender.is_elsewhere + ["it is only listed here"] * contender.is_aside
    return [sign for sign in contender.signs if sign != LIKE_HEADING or HEADING not in contender.signs] + against


def choose_subject(nodes: list[Node], entity: str, page: PageIdentity) -> Choice:
    everyone = contenders(nodes, entity, page)
    if not everyone:
        return Choice("none", f"the markup has no {entity}", everyone)
    plausible = [each for each in everyone if not _is_shop_rating(each, page)]
    if not plausible:
        return Choice("none", f"its only {entity} carries the whole shop's rating", everyone)
    finalists = [each for each in plausible if _is_eligible(each, len(plausible), page)]
    if not finalists:
        return Choice("listing", f"each {entity} is only listed here, or belongs to another page", everyone)
    deciding = []
    for sign in SIGNS:
        # A mere resemblance must not decide between an accessory and a product that is named otherwise.
        if (having := [each for each in finalists if sign in each.signs]) and (
            sign != LIKE_HEADING or len(having) == 1
        ):
            finalists = having
            deciding.append(sign)
    reason = deciding[0] if deciding else "it is the only one" if len(finalists) == 1 else "it is the fullest"
    fullest, *rivals = sorted(finalists, key=lambda each: -each.fullness)
    rivals = [each for each in rivals if not _same_product(fullest, each, page)]
    if rivals and fullest.fullness < max(1.5 * rivals[0].fullness, rivals[0].fullness + 3):
        return Choice("ambiguous", f"nothing tells {len(rivals) + 1} candidates apart", everyone)
    _gather_relatives(fullest, everyone, page)
    return Choice("subject", reason, everyone, fullest)


def _is_shop_rating(contender: Contender, page: PageIdentity) -> bool:
    """Shops call themselves a Product on every page, to get stars in search results."""
    head = contender.head
    if not head.all("aggregateRating") or contender.variants or head.all("offers", "sku", "price") or not page.headings:
        return False
    is_tied = set(contender.signs) - {HEADING, LIKE_HEADING}
    return head.is_a("Product") and not is_tied and not similar_names(contender.name or "", page.headings[0])


def _is_eligible(contender: Contender, among: int, page: PageIdentity) -> bool:
    signs = contender.signs
    if contender.is_aside:
        # A listing's template may give every entry the listing's own URL.
        named_here = HEADING in signs or (LIKE_HEADING in signs and URL in signs and among == 1)
        return not contender.is_elsewhere and (named_here or (URL in signs and not page.headings and among == 1))
    if contender.is_elsewhere:
        # A page reached under another address still shows its subject's name or identifier.
        is_in_heading = not page.headings or any(is_mostly_in(contender.name or "", each) for each in page.headings)
        return HEADING in signs or IDENTIFIER in signs or (among == 1 and is_in_heading)
    return True


def _same_product(one: Contender, other: Contender, page: PageIdentity) -> bool:
    """Whether the other is the same product again, or a variant of it written beside it."""
    if _share_identifier(one, other):
        return True
    if other.is_aside or (other.is_elsewhere and not one.is_elsewhere):
        return False
    names = one.name, other.name
    if not one.head.is_a("Product"):  # two nights of one show share a name
        same_time = one.head.text("startDate", "datePosted") == other.head.text("startDate", "datePosted")
        return same_time and same_name(names[0] or "", names[1] or "")
    if not names[0] or not names[1]:
        return URL in one.signs and URL in other.signs
    if same_name(names[0], names[1]):
        return not other.is_elsewhere or urls_of(one.head) == urls_of(other.head)
    if URL in one.signs and URL in other.signs and _queries(one, page) != _queries(other, page):
        return True
    return any(
        _names_variant(names[0], heading) and _names_variant(names[1], heading) for heading in page.headings
    ) or (
        similar_names(names[0], names[1])
        and not other.head.all("offers")
        and not other.identifiers("sku")
        and URL in other.signs
    )


def _share_identifier(one: Contender, other: Contender) -> bool:
    """Templates repeat one SKU on unrelated products, so the names must not contradict it."""
    if one.name and other.name and not similar_names(one.name, other.name):
        return False
    return any(other.identifiers(*names) & set(_own(one, names)) for names in (("sku",), GTINS))


def _own(contender: Contender, names: tuple[str, ...]) -> list[str]:
    return [value.raw for value in contender.head.values(*names)]


def _queries(contender: Contender, page: PageIdentity) -> set[frozenset[tuple[str, str]]]:
    return {page.address(url).query for url in urls_of(contender.head)[:1]}


def _names_variant(name: str, heading: str) -> bool:
    """`Field Cap - Moss` is a variant of `Field Cap`, but `Field Cap Brush` is another product."""
    if not words(heading) or not name.casefold().startswith(heading.casefold()):
        return False
    return name[len(heading) :].lstrip()[:1] in ("", "-", "–", "—", ",", "/", "(", "|", ":")


def _gather_relatives(subject: Contender, everyone: list[Contender], page: PageIdentity) -> None:
    own_skus = subject.identifiers("sku", *GTINS)
    relatives = [each for each in everyone if each is not subject and _same_product(subject, each, page)]
    siblings = {each for each in relatives if _is_sibling(subject, each, own_skus, page)}
    subject.twins = [each.head for each in relatives if each not in siblings]
    if not siblings:
        subject.variants = subject.variants or next((each.variants for each in relatives if each.variants), [])
        return
    if not subject.head.is_a("ProductGroup"):
        siblings.add(subject)
    subject.variants = [each.head for each in everyone if each in siblings]
    if subject in siblings:
        subject.head = Node(subject.head.syntax, subject.head.pointer)


def _is_sibling(subject: Contender, other: Contender, own_skus: set[str], page: PageIdentity) -> bool:
    """A variant has an offer, and a SKU, an address or a name of its own."""
    skus = other.identifiers("sku", *GTINS)
    if (
        subject.variants
        or other.variants
        or skus & own_skus
        or not (other.head.is_a("Product") and other.head.all("offers"))
    ):
        return False
    if subject.head.is_a("ProductGroup") or (skus and own_skus):
        return True
    queries = _queries(subject, page), _queries(other, page)
    renamed = not same_name(subject.name or "", other.name or "")
    return bool(subject.head.all("offers")) and (renamed or (all(queries) and queries[0] != queries[1]))
