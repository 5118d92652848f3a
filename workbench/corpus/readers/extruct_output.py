"""What extruct made of a page, uniform or not, as the blocks that extraction would have found in it."""

import ast
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from decimal import Decimal
from typing import Any

_OPENGRAPH = {"http://ogp.me/ns#": "og:", "http://ogp.me/ns/product#": "product:", "product:": "product:"}
_PAGE_FURNITURE = "http://www.w3.org/1999/xhtml/vocab#"


def markup_body(cells: Mapping[str, Any]) -> bytes:
    """The body of a `MARKUP_ONLY` page. Raises ValueError for what extruct cannot have written."""
    with _reading("json-ld", cells) as found:
        blocks = [("json-ld", data) for data in found]
    with _reading("microdata", cells) as found:
        blocks += [("microdata", _item(item)) for item in found if item]
    with _reading("rdfa", cells) as found:
        blocks += [("rdfa", node) for node in found if _says_something(node)]
        tags = _grouped(_rdfa_tags(found))  # extruct's `opengraph` has only those in the head
    with _reading("opengraph", cells) as found:
        tags |= _grouped(_tags(found))
    text = json.dumps([*blocks, ("opengraph", tags)] if tags else blocks, default=_plain)
    if "NaN" in text or "Infinity" in text:  # Python's parser lets them through, so extruct does
        text = json.dumps(json.loads(text, parse_constant=lambda _: None))
    return text.encode()


@contextmanager
def _reading(syntax: str, cells: Mapping[str, Any]) -> Iterator[list[Any]]:
    try:
        value = parsed_cell(cell) if isinstance(cell := cells.get(syntax, []), str) else cell
        if not isinstance(value, list | dict):
            raise TypeError(f"{value!r} is no list")
        yield value if isinstance(value, list) else [value]
    except (AttributeError, KeyError, TypeError, ValueError, SyntaxError, RecursionError, MemoryError) as error:
        raise ValueError(f"its {syntax} is not as extruct writes it ({str(error)[:80]})") from None


def parsed_cell(text: str) -> Any:
    """A CSV or Parquet file holds it as JSON or, from pandas, as Python prints it."""
    with suppress(ValueError):
        return json.loads(text)
    return ast.literal_eval(text)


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
    # An item without properties, such as a bare Brand, has its text under this name.
    if (item.keys() <= {"@type", "value"}) and "value" in value and not str(kind).endswith("Value"):
        item = {"name": value["value"]}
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


def _plain(value: Any) -> Any:
    """A DataFrame may hold arrays, and a streaming parser gives decimals."""
    return value.tolist() if hasattr(value, "tolist") else float(value) if isinstance(value, Decimal) else str(value)
