"""The page's subject: by identity, then by being clearly the fullest. A tie is ambiguous."""

from dataclasses import dataclass
from typing import Literal

from workbench.evidence import Candidate
from workbench.extraction.graph import Node
from workbench.extraction.subject.addresses import PageIdentity
from workbench.extraction.subject.candidates import (
    HEADING,
    IDENTIFIER,
    LIKE_HEADING,
    SIGNS,
    URL,
    Contender,
    contenders,
    urls_of,
)
from workbench.extraction.subject.relatives import gather_relatives, is_relative
from workbench.extraction.text import is_mostly_in, similar_names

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
    finalists, sign = _narrowed_by_signs(finalists)
    fullest, *others = sorted(finalists, key=lambda each: -each.fullness)
    rivals = [each for each in others if not is_relative(fullest, each, page)]
    if rivals and not _is_clearly_fuller(fullest, rivals[0]):
        return Choice("ambiguous", f"nothing tells {len(rivals) + 1} candidates apart", everyone)
    gather_relatives(fullest, everyone, page)
    return Choice("subject", sign or ("it is the fullest" if others else "it is the only one"), everyone, fullest)


def _narrowed_by_signs(finalists: list[Contender]) -> tuple[list[Contender], str | None]:
    """Those that have each sign in turn, where any has it, and the first such sign."""
    first = None
    for sign in SIGNS:
        having = [each for each in finalists if sign in each.signs]
        # A mere resemblance must not decide between an accessory and a product that is named otherwise.
        if having and (sign != LIKE_HEADING or len(having) == 1):
            finalists, first = having, first or sign
    # A recommendation may bear the subject's name. A review's copy of it may hold its only offer.
    sold_here = [each for each in finalists if not each.is_aside and (each.variants or each.head.all("offers"))]
    return [each for each in finalists if not (sold_here and each.is_aside)], first


def _is_clearly_fuller(one: Contender, other: Contender) -> bool:
    return one.fullness >= max(1.5 * other.fullness, other.fullness + 3)


def _is_shop_rating(contender: Contender, page: PageIdentity) -> bool:
    """Shops call themselves a Product on every page, to get stars in search results."""
    head = contender.head
    if not head.all("aggregateRating") or contender.variants or not page.headings:
        return False
    offers = head.nodes("offers")
    is_range = bool(offers) and all(offer.all("lowPrice") and not offer.all("offers") for offer in offers)
    if head.all("offers", "sku", "price") and not is_range:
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
