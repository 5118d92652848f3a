"""What extruct needs around it: a page that it can finish, and our masks on each of its six shapes of output."""

import json
import re
from collections.abc import Mapping
from typing import Any

from workbench.extraction.document import Document
from workbench.extraction.markup.blocks import SCRIPT_DECODER, ParsedBlock, as_list
from workbench.extraction.markup.graph import MASKED
from workbench.extraction.masks import storable
from workbench.settings import Site

Raw = dict[str, list[Any]]

# extruct's microdata is quadratic, and running out of stack in it can hang its next call.
_MOST_MARKED, _MOST_NESTED = 25_000, 50
_MARKED = "*[@itemscope or @itemprop]"
_PERSONAL_MICROFORMATS = {"h-card", "h-review", "h-cite"}
_RUNNING_TEXT = {"content", "html"}  # of a microformat: whole parts of the page, with their reviews


def is_beyond_extruct(document: Document) -> bool:
    tree = document.tree
    return (
        len(tree.select("[itemscope], [itemprop]")) > _MOST_MARKED
        or len(tree.select("[itemref]")) > _MOST_NESTED
        or bool(tree.xpath(f"//{_MARKED}[count(ancestor::{_MARKED}) > {_MOST_NESTED}]"))
    )


def masked(raw: Mapping[str, list[Any]], site: Site, url: str | None) -> Raw:
    """extruct's output in its own shapes, masked as stored blocks are."""

    def mask(*parts: Any) -> list[Any]:
        blocks = [ParsedBlock("json-ld", 1, None, SCRIPT_DECODER.decode(json.dumps(part))) for part in parts]
        return [json.loads(block.stored().text) for block in storable(blocks, site, url)]

    def named(name: str, value: Any) -> Any:
        """Other vocabularies name the same roles: `DC.creator`, `article:author`, `http://ogp.me/ns#email`."""
        role = "givenName" if re.search("profile[#:]", name) else re.split("[#/:.]", name)[-1]
        for key in (role, f"og:{role}"):
            value = mask({key: value})[0][key]
        return value

    def item(syntax: str, data: dict[str, Any]) -> dict[str, Any]:
        match syntax, data:
            case "opengraph", {"properties": list(pairs)}:
                return data | {"properties": [[name, named(name, value)] for name, value in pairs]}
            case "dublincore", _:
                return data | {key: list(map(element, data.get(key, ()))) for key in ("elements", "terms")}
            case "microformat", _:
                return dict(data if site.keep_personal_data else _without_people(data))
            case "rdfa" | "opengraph", _:
                return {name: value if "schema.org" in name else named(name, value) for name, value in data.items()}
        return data

    def element(tag: dict[str, str]) -> dict[str, str]:
        return tag | {key: named(tag.get("URI", ""), tag[key]) for key in ("content", "href") if key in tag}

    # All at once, since one syntax may name by its id a person whom another describes.
    flat = {syntax: _flat(items) if syntax.startswith("micro") else items for syntax, items in raw.items()}
    return {
        syntax: [item(syntax, data) for data in (_nested(items) if syntax.startswith("micro") else items)]
        for syntax, items in zip(flat, mask(*flat.values()), strict=True)
    }


def _flat(data: Any) -> Any:
    """An item of microdata or a microformat in the shape of JSON-LD, which the masks understand.

    >>> item = {"type": "Product", "properties": {"type": "mug", "brand": {"value": "Acme"}}}
    >>> _flat(item), _nested(_flat(item)) == item
    ({'@type': 'Product', 'type': 'mug', 'brand': {'@value': 'Acme'}}, True)
    """
    if not isinstance(data, dict):
        return list(map(_flat, data)) if isinstance(data, list) else data
    own = {key if key[:1] == "@" else f"@{key}": value for key, value in data.items() if key != "properties"}
    return {key: _flat(value) for key, value in (own | data.get("properties", {})).items()}


def _nested(data: Any) -> Any:
    if not isinstance(data, dict):
        return list(map(_nested, data)) if isinstance(data, list) else data
    own = {key[1:]: _nested(value) for key, value in data.items() if key[:1] == "@"}
    properties = {key: _nested(value) for key, value in data.items() if key[:1] != "@"}
    return own | {"properties": properties} if properties else own


def _without_people(data: Any, is_personal: bool = False) -> Any:
    if not isinstance(data, dict):
        if isinstance(data, list):
            return [_without_people(member, is_personal) for member in data]
        return MASKED if is_personal else data
    is_personal |= any(kind in _PERSONAL_MICROFORMATS for kind in map(str, as_list(data.get("type"))))
    return {
        key: value if key == "type" else _without_people(value, is_personal or key in _RUNNING_TEXT)
        for key, value in data.items()
    }
