"""A node's properties as texts, entities and typed values, with a warning for each that is wrong."""

import re
from datetime import datetime
from typing import Any

from workbench.extraction.markup.blocks import Number
from workbench.extraction.markup.graph import MASKED, Literal, Node
from workbench.extraction.subject.identity import PageIdentity
from workbench.extraction.values import clean, is_future, parse_date, quoted
from workbench.model import limits
from workbench.model.evidence import Property, Value
from workbench.model.warnings import RecordWarning

_DEPTH = 3
_DATE = re.compile(r"date[a-z]+|[a-z]+date|validfrom|validthrough|pricevaliduntil|availability(starts|ends)|expires")
_ALREADY_HAPPENED = ("datePublished", "dateCreated", "dateModified", "datePosted", "uploadDate")
_NUMERIC = re.compile(
    r"[a-z]+(count|capacity)|numberof[a-z]+|latitude|longitude|position|ratingvalue|(best|worst)rating"
)
_EXACT = re.compile(r"[a-z]*(price|salary|sku|mpn|code|identifier|id|isbn|name|title)|gtin\d*")
_BOOLEAN = re.compile(r"isaccessibleforfree|isfamilyfriendly|directapply|valueaddedtaxincluded|[a-z]+allowed")
# An address is a complete value for these, whether or not the page says more about it.
_ADDRESSES = re.compile(
    r"url|image|logo|sameas|mainentityofpage|ispartof|license|availability|[a-z]+(status|mode|type|condition)"
)


def linked_nodes(node: Node, name: str, warnings: list[RecordWarning]) -> list[Node]:
    """The entities that a property must hold."""
    found = []
    for member in node.all(name):
        if isinstance(member, Literal):
            if member.text or member.value is True:
                stated = quoted(member.text or "true")
                warnings.append(
                    RecordWarning("invalid_structure", name, f"{member.pointer} is {stated}, not an object")
                )
        elif member.is_reference:
            warnings.append(_unresolved(member, name))
        else:
            found.append(member)
    return found


def texts(
    node: Node,
    names: tuple[str, ...],
    page: PageIdentity,
    warnings: list[RecordWarning],
    inner: tuple[str, ...] = ("name",),
) -> list[Value]:
    """The texts of the first property that has any. Of an entity, its `inner` property stands for it."""
    for name in names:
        if not (members := node.properties.get(name.lower())):
            continue
        found = []
        for member in _in_page_language(members, page):
            if isinstance(member, Literal):
                found += [Value(text, member.pointer)] if (text := member.text) else []
            elif member.is_reference and "url" in inner and "#" not in (member.written_id or "#"):
                found.append(Value(member.written_id or "", member.pointer))
            elif member.is_reference:
                warnings.append(_unresolved(member, name))
            elif inner:
                found += texts(member, inner, page, warnings, ())[:1]
        if found:
            return found
    return []


def impossible_dates(node: Node, fetched_at: datetime) -> list[RecordWarning]:
    return [
        RecordWarning("future_date", name, f"{name} is {value.raw}, after the page was fetched")
        for name in _ALREADY_HAPPENED
        if (value := node.value(name)) and is_future(value.raw, fetched_at)
    ]


class PropertyReader:
    """All properties as typed values. Absent, null, empty and zero stay different."""

    def __init__(self, warnings: list[RecordWarning]) -> None:
        self._warnings = warnings
        self._visits = 0

    def read(self, node: Node) -> dict[str, Property]:
        values = self._values(node, (node,))
        places = {_spelling(node, key): members[0].pointer for key, members in node.properties.items() if members}
        return {name: Property(value, places.get(name, node.pointer)) for name, value in values.items()}

    def _values(self, node: Node, within: tuple[Node, ...]) -> dict[str, Any]:
        values = {}
        for key, members in node.properties.items():
            self._visits += len(members)
            limits.enforce(self._visits, limits.REFERENCES, "values reached by reference")
            name = _spelling(node, key)
            typed = [value for member in members for value in self._typed(member, name, within)]
            if typed or not members:
                values[name] = typed[0] if len(typed) == 1 else typed
        return values

    def _typed(self, member: Literal | Node, name: str, within: tuple[Node, ...]) -> list[Any]:
        """The value, or nothing where it is invalid."""
        if isinstance(member, Literal):
            typed = self._literal(member, name)
            return [{"@value": each, "@language": member.language} for each in typed] if member.language else typed
        if member.is_reference:
            if _ADDRESSES.fullmatch(name.lower()) or "schema" in (member.written_id or ""):
                return [member.id]
            if not (member.id or "").startswith("_:masked"):
                self._warnings.append(_unresolved(member, name))
            return []
        described: dict[str, Any] = {"@type": member.types[0]} if member.types else {}
        if member in within or len(within) > _DEPTH:
            return [
                described | {key: text for key, text in (("@id", member.id), ("name", member.text("name"))) if text}
            ]
        return [described | self._values(member, (*within, member))]

    def _literal(self, literal: Literal, name: str) -> list[Any]:
        value, key = literal.value, name.lower()
        if not isinstance(value, str) or value == MASKED or not (text := clean(value)):
            return ["" if isinstance(value, str) and value != MASKED else value]
        if _DATE.fullmatch(key) and key not in ("dateline", "candidate") and not re.fullmatch(r"\d{4}(-\d\d)?", text):
            if when := parse_date(text):
                return [when.isoformat()]
            self._warnings.append(
                RecordWarning("invalid_date", name, f"{literal.pointer} is {quoted(text)}, not ISO 8601")
            )
            return []
        if _BOOLEAN.fullmatch(key) and (word := text.rpartition("/")[2].lower()) in ("true", "false"):
            return [word == "true"]
        is_number = _NUMERIC.fullmatch(key) or (isinstance(value, Number) and not _EXACT.fullmatch(key))
        if is_number and re.fullmatch(r"-?\d{1,15}(\.\d{1,17})?", text):
            return [float(text) if "." in text else int(text)]
        return [text]


def _unresolved(node: Node, name: str) -> RecordWarning:
    message = f"{node.pointer} refers to {quoted(node.written_id or '')}, which the page does not define"
    return RecordWarning("unresolved_reference", name, message)


def _in_page_language(members: list[Literal | Node], page: PageIdentity) -> list[Literal | Node]:
    """The same members, with those in the page's language first."""
    if len(members) < 2 or not page.language:
        return members
    primary = page.language.replace("_", "-").partition("-")[0]

    def distance(member: Literal | Node) -> int:
        language = (member.language or "").lower() if isinstance(member, Literal) else ""
        return 0 if language == page.language else 1 if language.partition("-")[0] == primary else 3 if language else 2

    return sorted(members, key=distance)


def _spelling(node: Node, key: str) -> str:
    written = node.spellings[key]
    return key if written.isupper() else written[:1].lower() + written[1:]
