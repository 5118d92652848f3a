"""What extruct made of a page, uniform or not, as the blocks that extraction would have found in it."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

_OPENGRAPH = {"http://ogp.me/ns#": "og:", "http://ogp.me/ns/product#": "product:", "product:": "product:"}
_PAGE_FURNITURE = "http://www.w3.org/1999/xhtml/vocab#"


def markup_body(cells: Mapping[str, Any]) -> bytes:
    """The body of a `MARKUP_ONLY` page. Raises ValueError for what extruct cannot have written."""
    syntax = ""
    try:
        found = {syntax: _listed(cells.get(syntax)) for syntax in ("json-ld", "microdata", "rdfa", "opengraph")}
        blocks = [("json-ld", data) for data in found["json-ld"]]
        syntax = "microdata"
        blocks += [(syntax, _item(item)) for item in found[syntax] if item]
        syntax = "rdfa"
        blocks += [(syntax, node) for node in found[syntax] if _says_something(node)]
        syntax = "opengraph"
        # extruct looks for these tags only in the head, and its RDFa has the others.
        if tags := _grouped(_rdfa_tags(found["rdfa"])) | _grouped(_tags(found[syntax])):
            blocks.append((syntax, tags))
        syntax = ""
        text = json.dumps(blocks, default=_plain)
        # Python's parser lets NaN through, so extruct does.
        return (json.dumps(json.loads(text, parse_constant=lambda _: None)) if _has_constant(text) else text).encode()
    except (AttributeError, KeyError, TypeError, ValueError, RecursionError) as error:
        raise ValueError(f"its {syntax or 'markup'} is not as extruct writes it ({str(error)[:80]})") from None


def _listed(cell: Any) -> list[Any]:
    """A CSV or Parquet file holds it as JSON text."""
    value = json.loads(cell) if isinstance(cell, str) else cell
    if isinstance(value, list | dict | None):
        return [value] if isinstance(value, dict) else value or []
    raise TypeError(f"{value!r} is no list")


def _item(value: Any) -> Any:
    """The uniform output moves an outermost type's vocabulary to `@context`, and leaves an untyped item as it was."""
    if isinstance(value, list):
        return [_item(member) for member in value if member is not None]
    if not isinstance(value, dict):
        return value
    is_uniform = "@type" in value
    properties = value if is_uniform else value.get("properties") or {}
    item = {name: _item(each) for name, each in properties.items() if each is not None}
    kind = value.get("@type" if is_uniform else "type")
    if isinstance(vocabulary := item.pop("@context", ""), str) and vocabulary and isinstance(kind, str):
        kind = f"{vocabulary.rstrip('/')}/{kind}"
    item.pop("id", None)
    return item | ({"@type": kind} if kind else {}) | ({"@id": value["id"]} if value.get("id") else {})


def _says_something(node: dict[str, Any]) -> bool:
    return any(key != "@id" and not key.startswith((_PAGE_FURNITURE, *_OPENGRAPH)) for key in node)


def _tags(objects: list[dict[str, Any]]) -> Iterator[tuple[str, Any]]:
    for tags in objects:
        for name, content in tags["properties"] if "properties" in tags else tags.items():
            for each in content if isinstance(content, list) else [content]:
                yield "og:type" if name == "@type" else name, each


def _rdfa_tags(nodes: list[dict[str, Any]]) -> Iterator[tuple[str, Any]]:
    """Of a tag that repeats, RDFa forgets the order, and with it which currency goes with which amount."""
    for key, values in (pair for node in nodes for pair in node.items()):
        for vocabulary, prefix in _OPENGRAPH.items():
            if key.startswith(vocabulary) and len(values) == 1:
                yield prefix + key.removeprefix(vocabulary), values[0].get("@value")


def _grouped(pairs: Iterator[tuple[str, Any]]) -> dict[str, Any]:
    tags: dict[str, list[str]] = {}
    for name, content in pairs:
        if (name := name.strip().lower()).startswith(("og:", "product:")) and content is not None:
            tags.setdefault(name, []).append(str(content))
    return {name: contents[0] if len(contents) == 1 else contents for name, contents in tags.items()}


def _has_constant(text: str) -> bool:
    return "NaN" in text or "Infinity" in text


def _plain(value: Any) -> Any:
    """A DataFrame may hold arrays, and a streaming parser gives decimals."""
    return value.tolist() if hasattr(value, "tolist") else float(value)
