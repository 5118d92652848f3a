"""The page's subject among its contenders: by identity, then by being clearly the fullest. A tie is ambiguous."""

from dataclasses import dataclass, field
from typing import Literal

from workbench.extraction.markup.graph import Node
from workbench.extraction.subject.identity import PageIdentity, options_of
from workbench.extraction.values import is_mostly_in, same_name, similar_names, words
from workbench.model.evidence import Candidate
from workbench.model.record import GTINS
from workbench.model.schema_org import family

URL, MAIN_ENTITY, ID, IDENTIFIER, HEADING, LIKE_HEADING = SIGNS = (
    "its URL is the page's",
    "it is the page's main entity",
    "its @id is the page's URL",
    "its identifier is in the page's URL",
    "its name is the page's heading",
    "its name resembles the page's heading",
)

_ASIDES = (
    *("itemListElement", "item", "isRelatedTo", "isSimilarTo", "isAccessoryOrSparePartFor", "isConsumableFor"),
    *("addOn", "model", "predecessorOf", "successorOf", "itemReviewed", "mentions", "material", "hasPart"),
    *("typeOfGood", "subEvent", "citation", "isBasedOn", "supply", "tool"),
)
# Not products to schema.org, but shops sell them under these types.
_SOLD_WORKS = family("Book", "SoftwareApplication", "Game", "Movie", "MusicAlbum", "MusicRelease", "Service", "Event")

_BEFORE_AN_OPTION = ("", "-", "–", "—", ",", "/", "(", "|", ":")

_CANDIDATES_KEPT = 20


@dataclass(eq=False)
class Contender:
    head: Node
    variants: list[Node] = field(default_factory=list)
    twins: list[Node] = field(default_factory=list)  # the same thing described again, as review plug-ins do
    signs: list[str] = field(default_factory=list)
    is_elsewhere: bool = False  # its URLs are those of other pages
    is_aside: bool = False  # it is only listed, reviewed or recommended here

    @property
    def name(self) -> str | None:
        return self.head.text("name", "headline", "title") or next((each.text("name") for each in self.variants), None)

    @property
    def fullness(self) -> int:
        return len(self.head.properties) + 2 * bool(self.variants or self.head.all("offers"))

    def identifiers(self, *names: str) -> set[str]:
        return {value.raw for node in (self.head, *self.variants) for value in node.values(*names)}


def _contenders(nodes: list[Node], entity: str, page: PageIdentity) -> list[Contender]:
    """Among the nodes of one syntax."""
    wanted = family(entity)
    typed = [node for node in nodes if node.properties and not wanted.isdisjoint(node.types)]
    if entity == "Product":
        typed = typed or _other_goods(nodes)
    found = _with_variants(typed)
    for contender in found:
        _weigh(contender, page)
    return found


def _other_goods(nodes: list[Node]) -> list[Node]:
    works = [node for node in nodes if not _SOLD_WORKS.isdisjoint(node.types) and node.nodes("offers")]
    return works or [node for node in nodes if node.is_a("Offer") and _stands_for_its_product(node)]


def _stands_for_its_product(offer: Node) -> bool:
    is_shops = any(owner.is_a("Organization") for owner in offer.referrers("offers")) and bool(offer.text("name"))
    return offer.is_top or is_shops or bool(offer.referrers("mainEntity"))


def _with_variants(nodes: list[Node]) -> list[Contender]:
    by_group_id = {group_id: node for node in nodes if node.is_a("ProductGroup") and (group_id := _group_id(node))}
    found: dict[object, Contender] = {}
    for node in nodes:
        group = _top_group(node, by_group_id)
        # Variants belong together also where their group is only named, or is written out again in each.
        unwritten = node.text("inProductGroupWithID", "isVariantOf") if group is node else None
        restated = (_group_id(group) or group.text("url", "name")) if _is_inline_group(group) else None
        head = Node(node.syntax, node.pointer) if unwritten else group
        contender = found.setdefault(unwritten or restated or group, Contender(head))
        if unwritten or group is not node:
            contender.variants.append(node)
    for contender in found.values():
        known = set(contender.variants)
        contender.variants += [
            node
            for node in contender.head.nodes("hasVariant") + list(filter(_modelled_by, contender.head.nodes("model")))
            if node.properties and not node.types and node not in known
        ]
    return list(found.values())


def _is_inline_group(node: Node) -> bool:
    return not node.id and bool(node.incoming) and node.incoming[0][0] == "isvariantof"


def _group_id(node: Node) -> str | None:
    return node.text("productGroupID", "sku")


def _top_group(node: Node, by_group_id: dict[str, Node]) -> Node:
    seen = [node]
    while len(seen) < 8:
        last = seen[-1]
        groups = [*last.referrers("hasVariant"), *last.nodes("isVariantOf"), *_modelled_by(last)]
        if (group_id := last.text("inProductGroupWithID")) in by_group_id:
            groups.append(by_group_id[group_id])
        group = next((each for each in groups if each.properties and each is not last), None)
        if group is None:
            break
        if group in seen:  # a cycle has no top, so all its members agree on one
            return min(seen[seen.index(group) :], key=lambda each: (not each.is_a("ProductGroup"), each.pointer))
        seen.append(group)
    return seen[-1]


def _modelled_by(node: Node) -> list[Node]:
    """Models that each have an offer are a product's variants, unless there is one and the product has its own."""
    owners = node.referrers("model") if node.incoming and node.all("offers") else ()
    return [owner for owner in owners if len(owner.properties["model"]) > 1 or not owner.all("offers")]


def _urls_of(node: Node) -> list[str]:
    own = [value.raw for value in node.values("url")]
    return own or [value.raw for offer in node.nodes("offers") for value in offer.values("url")]


def _weigh(contender: Contender, page: PageIdentity) -> None:
    members = [contender.head, *contender.variants]
    urls = {url for node in members for url in _urls_of(node) if not url.startswith("#")}
    ids = {node.written_id for node in members if node.written_id and "/" in node.written_id}
    names = {value.raw for node in members for value in node.values("name", "headline", "title")}
    headings = page.headings
    holds = {
        URL: any(page.is_here(url) for url in urls),
        MAIN_ENTITY: any(_is_main_entity(node, page) for node in members),
        ID: any(page.is_here(identifier) for identifier in ids),
        IDENTIFIER: any(map(page.mentions, contender.identifiers("sku", "productID", "productGroupID", *GTINS))),
        HEADING: any(same_name(name, heading) for name in names for heading in headings),
        LIKE_HEADING: any(similar_names(name, heading) for name in names for heading in headings),
    }
    contender.signs = [sign for sign in SIGNS if holds[sign]]
    is_here = holds[URL] or holds[MAIN_ENTITY] or (holds[ID] and not urls)
    contender.is_elsewhere = not is_here and any(map(page.is_elsewhere, urls or ids))
    head = contender.head
    block = f"{head.pointer.partition(']')[0]}]" if head.syntax == "json-ld" else head.pointer
    is_aside = block in page.recommended or any(map(_is_aside, members[:2]))
    contender.is_aside = is_aside and not holds[MAIN_ENTITY]


def _is_main_entity(node: Node, page: PageIdentity) -> bool:
    owners = [owner for each in (node, *node.nodes("offers")[:1]) for owner in each.referrers("mainEntity")]
    if any(not owner.is_a("CollectionPage", "SearchResultsPage") and _may_be_here(owner, page) for owner in owners):
        return True
    pages = node.all("mainEntityOfPage")
    stated = (each.text("url") or each.written_id if isinstance(each, Node) else each.text for each in pages)
    return any(page.is_here(url) for url in stated if url)


def _may_be_here(node: Node, page: PageIdentity) -> bool:
    url = node.text("url")
    return not url or not page.is_elsewhere(url)


def _is_aside(node: Node) -> bool:
    if node.is_top:  # what it says of itself outweighs a mention elsewhere, such as by its own reviews
        return any(owner.is_a("ItemList") for owner in node.referrers("itemListElement"))
    offers = node.referrers("itemOffered")
    return bool(node.referrers(*_ASIDES) and not _modelled_by(node)) or any(
        offer.referrers(*_ASIDES) for offer in offers
    )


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
                each.name, each.head.pointer, next(iter(_urls_of(each.head)), None), _signs(each), each is self.subject
            )
            for each in ranked
        ]


def choose_subject(nodes: list[Node], entity: str, page: PageIdentity) -> Choice:
    everyone = _contenders(nodes, entity, page)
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
    rivals = [each for each in others if not _is_relative(fullest, each, page)]
    if rivals and not _is_clearly_fuller(fullest, rivals[0]):
        return Choice("ambiguous", f"nothing tells {len(rivals) + 1} candidates apart", everyone)
    _gather_relatives(fullest, everyone, page)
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


def _signs(contender: Contender) -> list[str]:
    against = ["its URL is another page's"] * contender.is_elsewhere + ["it is only listed here"] * contender.is_aside
    return [sign for sign in contender.signs if sign != LIKE_HEADING or HEADING not in contender.signs] + against


def _gather_relatives(subject: Contender, everyone: list[Contender], page: PageIdentity) -> None:
    """Give the subject its twins and its variants."""
    own_skus = subject.identifiers("sku", *GTINS)
    relatives = [each for each in everyone if each is not subject and _is_relative(subject, each, page)]
    siblings = {each for each in relatives if _is_sibling(subject, each, own_skus, page)}
    subject.twins = [each.head for each in relatives if each not in siblings]
    if not siblings:
        subject.variants = subject.variants or next((each.variants for each in relatives if each.variants), [])
    elif subject.head.is_a("ProductGroup"):
        subject.variants = [each.head for each in everyone if each in siblings]
    else:  # the subject is one variant among them, of a group that the markup leaves out
        subject.variants = [each.head for each in everyone if each in siblings or each is subject]
        subject.head = Node(subject.head.syntax, subject.head.pointer)


def _is_relative(one: Contender, other: Contender, page: PageIdentity) -> bool:
    """The other is the same thing again, or a variant of it that is written beside it."""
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
        return not other.is_elsewhere or _urls_of(one.head) == _urls_of(other.head)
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
    return next((page.address(url).query for url in _urls_of(contender.head)), None)


def _names_variant(name: str, heading: str) -> bool:
    """`Field Cap - Moss` is a variant of `Field Cap`, but `Field Cap Brush` is another product."""
    if not words(heading) or not name.casefold().startswith(heading.casefold()):
        return False
    return name[len(heading) :].lstrip()[:1] in _BEFORE_AN_OPTION
