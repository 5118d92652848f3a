"""Personal data and the secrets of URLs are masked before anything is read or stored. Blocks keep their shape."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable
from functools import lru_cache
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from workbench.extraction.markup.blocks import Number, ParsedBlock
from workbench.extraction.markup.graph import DEFAULT_CONTEXT, MASKED, Context, term, type_terms
from workbench.extraction.values import without_surrogates
from workbench.model import limits
from workbench.model.evidence import Evidence, Reading, Value
from workbench.model.schema_org import family
from workbench.model.url_secrets import without_secrets, without_secrets_in
from workbench.model.urls import absolute_url
from workbench.settings import Site

_PERSONAL_TYPES = family("Person", "Review", "Comment", "ContactPoint") - {"PostalAddress"} | {
    "foaf:Person",
    "http://xmlns.com/foaf/0.1/Person",
}
_NOT_PEOPLE = family("Organization", "Brand", "CreativeWork", "Place", "Product", "Event")
_ALWAYS = {
    *("review", "reviewbody", "reviewer", "comment", "comments", "seller", "offeredby", "merchant", "contactpoint"),
    *("contactpoints", "applicationcontact", "email", "telephone", "faxnumber", "givenname", "familyname"),
    *("og:email", "og:phone_number", "og:fax_number", "og:author", "og:article:author", "product:seller"),
}
_UNLESS_TYPED = {
    *("author", "creator", "editor", "contributor", "translator", "illustrator", "reviewedby", "accountableperson"),
    *("performer", "performers", "actor", "actors", "director", "instructor", "attendee", "attendees", "composer"),
    *("founder", "founders", "employee", "employees", "member", "members", "alumni", "customer", "broker", "agent"),
}
_SELLERS = ("seller", "offeredby", "merchant")
# The last three lead from a review or a seller back to the goods.
_NEVER = {"@type", "@context", "itemreviewed", "itemoffered", "makesoffer"}
_PERSONAL_LABEL = re.compile(r"(?i)seller(?: name)?|sold by|verkäufer|vendeur|vendedor|venditore|verkoper|продавец")
_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@(?!\dx\b)[\w-]+(?:\.[\w-]+)*\.(?!png|jpe?g|webp|gif|svg)[A-Za-z]{2,}\b")
_LONG_NUMBER = re.compile(r"[0-9](?:[ ().-]{0,2}[0-9]){7}")  # much cheaper to look for than the words before it
_PHONE = re.compile(
    r"(?:(?<![\w/=%+-])\+(?!\d\.\d\d\b)|\b(?i:call(?: us)?(?: on| at)?)[: ]{1,2}"
    r"|\b(?i:tel|(?:tele)?phone|telefon|fax(?! [1-9])|whatsapp)\b[.: ]{1,3}\+?)\(?\d(?:[ ().-]{0,2}\d){7,14}"
)
# An article number can look the same, so words about getting in touch must come before it.
_NATIONAL_PHONE = re.compile(
    r"(\b(?i:contact|call|appel|kontakt|anruf|ruf|llam|chiam|ligue|bel\b|звон|sms\b)\D{0,40}?)"
    r"(?<![\w./,-])(?:\(?0\d(?:[ ()./-]{0,2}\d){7,10}|\(\d{3}\) ?\d{3}-\d{4})(?![\w-])"
)


def storable(blocks: list[ParsedBlock], site: Site, url: str | None) -> list[ParsedBlock]:
    """The blocks within the nesting limit, with valid text, and masked unless the site asks for personal data."""
    masker = _Masker(site, url)
    copies = masker.copy(blocks)
    # Only after one pass is it known which ids belong to people, wherever else they are described.
    return masker.copy(blocks) if masker.settle_ids() else copies


def scrubbed(evidence: Evidence) -> Evidence:
    """The evidence without the secrets of URLs, which can be anywhere. Blocks lost theirs as they were masked."""
    data = msgspec.to_builtins(replace(evidence, blocks=[], shape=[]))
    url = evidence.url and without_secrets(evidence.url)
    if not _scrub(data) and url == evidence.url:
        return evidence
    return replace(msgspec.convert(data, Evidence), url=url, blocks=evidence.blocks, shape=evidence.shape)


def _scrub(data: dict[str, Any]) -> bool:
    """Take the secrets out of each text but the pointers, in place. True if there were any."""
    containers: list[Any] = [data]
    found = False
    for container in containers:
        for key, value in container.items() if isinstance(container, dict) else enumerate(container):
            if isinstance(value, str):
                if key != "pointer" and (safe := without_secrets_in(value)) != value:
                    container[key], found = safe, True
            elif isinstance(value, (dict, list)):
                containers.append(value)
    return found


def mask_description(reading: Reading) -> None:
    """For a reading that does not come from masked blocks."""
    if description := reading.fields.get("description"):
        reading.fields["description"] = Value(without_contacts(description.raw), description.pointer)


def without_contacts(text: str) -> str:
    """
    >>> without_contacts("Ask kim@shop.example or +44 20 7946 0000. See /mug@2x.png")
    'Ask [masked] or [masked]. See /mug@2x.png'
    """
    if text.startswith(("mailto:", "tel:")):
        return MASKED
    if "@" in text:
        text = _EMAIL.sub(MASKED, text)
    if ("+" in text or " " in text) and _LONG_NUMBER.search(text):
        text = _PHONE.sub(MASKED, text)
        text = _NATIONAL_PHONE.sub(rf"\1{MASKED}", text)
    return text


def _is_about_a_person(property_value: dict[str, Any]) -> bool:
    name = property_value.get("name")
    return isinstance(name, str) and _PERSONAL_LABEL.fullmatch(name.strip()) is not None


class _Keys(NamedTuple):
    names: list[tuple[str, str]]  # each key as valid text, with its term in lower case
    type: str | None  # the keys that mean `@type` and `@id`
    id: str | None
    may_wrap: bool  # they only hold a list's members


@lru_cache(maxsize=256)
def _keys(keys: tuple[str, ...], context: Context) -> _Keys:
    """A page's variants and offers all have the same ones."""
    terms = [term(key, context).lower() for key in keys]
    meaning = dict(zip(terms, keys, strict=True))
    may_wrap = all(name.isdecimal() or name in ("@list", "@set") for name in terms)
    names = list(zip(map(without_surrogates, keys), terms, strict=True))
    return _Keys(names, meaning.get("@type"), meaning.get("@id"), may_wrap)


class _Masker:
    def __init__(self, site: Site, url: str | None) -> None:
        self._active = not site.keep_personal_data
        self._wanted = family(site.entity)
        self._url = url
        self._people: dict[str, None] = {}
        self._in_personal_roles: dict[str, None] = {}
        self._wanted_ids: set[str] = set()
        self._links: defaultdict[str | None, list[str]] = defaultdict(list)  # by the id of the node that they are in
        self._owner: str | None = None
        self._aliases: dict[str, str] = {}
        self._texts: dict[str, str] = {}  # each as it is stored: syntaxes and variants repeat each other's

    def copy(self, blocks: list[ParsedBlock]) -> list[ParsedBlock]:
        return [
            replace(
                block, data=self._copy(block.data, "", False, DEFAULT_CONTEXT, 0), excerpt=self._text(block.excerpt)
            )
            for block in blocks
        ]

    def settle_ids(self) -> bool:
        """A seller that is also the brand or the organiser stays readable there. Ids can hold names, so they go too."""
        if not self._people and not self._in_personal_roles:
            return False
        # In a flattened graph a seller's address is a node of its own, at any number of links from the seller.
        near = self._reached([*self._people, *self._in_personal_roles], self._wanted_ids)
        others = [key for owner, keys in self._links.items() if owner not in near for key in keys]
        public = self._reached([*self._wanted_ids, *others], self._people.keys())
        personal = self._people | {key: None for key in near if key not in public}
        self._aliases = {identifier: f"_:masked-{number}" for number, identifier in enumerate(personal, 1)}
        return bool(personal)

    def _reached(self, starts: Iterable[str], barred: Container[str]) -> dict[str, None]:
        reached, waiting = dict[str, None](), list(starts)
        for key in waiting:
            if key not in reached and key not in barred:
                reached[key] = None
                waiting += self._links.get(key, ())
        return reached

    def _text(self, text: str) -> str:
        if text.isalnum() or isinstance(text, Number):
            return text
        if text not in self._texts:
            safe = without_secrets_in(without_surrogates(text))
            self._texts[text] = without_contacts(safe) if self._active else safe
        return self._texts[text]

    def _copy(self, data: Any, role: str, hidden: bool, context: Context, depth: int) -> Any:
        if isinstance(data, str):
            if data and self._active and (hidden or role in _ALWAYS or role in _UNLESS_TYPED):
                if role in _SELLERS and "#" in data:  # the id of a node that is described elsewhere
                    self._in_personal_roles[absolute_url(data, self._url)] = None
                return MASKED
            return self._text(data)
        limits.enforce(depth, limits.MARKUP_DEPTH, "levels of nested markup")
        if isinstance(data, list):
            if self._active and role == "review":  # once masked, they are all alike
                data = data[:1]
            return [self._copy(part, role, hidden, context, depth + isinstance(part, list)) for part in data]
        if isinstance(data, dict):
            return self._copy_object(data, role, hidden, context, depth + 1)
        return data

    def _copy_object(self, data: dict[str, Any], role: str, hidden: bool, context: Context, depth: int) -> Any:
        if "@context" in data:
            context = context.extended(data["@context"])
        keys = _keys(tuple(data), context)
        types = type_terms(data[keys.type], context) if keys.type else ()
        is_wrapper = keys.may_wrap and not types
        written_id = data[keys.id] if keys.id else None
        identifier = absolute_url(written_id, self._url) if isinstance(written_id, str) else None
        if self._active and not is_wrapper:
            hidden = self._is_personal(identifier, types, role, hidden)
        if self._active and role == "additionalproperty" and _is_about_a_person(data):
            hidden = True
        copy, outer = {}, self._owner
        for (key, name), value in zip(keys.names, data.values(), strict=True):
            self._owner = None if name in _NEVER else identifier or outer
            if name == "@id" and identifier is not None and isinstance(value, str):
                copy[key] = self._aliases.get(identifier) or self._text(value)
            elif name in _NEVER:
                copy[key] = self._copy(value, name, False, context, depth)
            else:
                copy[key] = self._copy(value, role if is_wrapper else name, hidden, context, depth)
        self._owner = outer
        return copy

    def _is_personal(self, identifier: str | None, types: tuple[str, ...], role: str, inside_personal: bool) -> bool:
        by_type = not _PERSONAL_TYPES.isdisjoint(types)
        by_role = role in _ALWAYS or (role in _UNLESS_TYPED and _NOT_PEOPLE.isdisjoint(types))
        if identifier:
            if not self._wanted.isdisjoint(types) and not by_type:
                self._wanted_ids.add(identifier)
            elif by_type:
                self._people[identifier] = None
            elif by_role or inside_personal:
                self._in_personal_roles[identifier] = None
            elif role not in ("", "@graph"):
                self._links[self._owner].append(identifier)
        if identifier in self._aliases:
            return by_type or by_role or self._wanted.isdisjoint(types)
        return by_type or by_role or inside_personal
