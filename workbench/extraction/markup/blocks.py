"""A block of markup as data, and as the JSON text that is stored."""

import json
import re
from typing import Any

import msgspec
from ahocorasick_rs import BytesAhoCorasick
from turbohtml import DocumentFragment

from workbench.extraction.document import Document, is_json_ld
from workbench.extraction.scripts import scripted_json_ld
from workbench.model import limits
from workbench.model.evidence import Block
from workbench.model.schema_org import type_named
from workbench.model.sources import Source

REPEATED = "@repeated"  # holds the values of a key that one JSON object gives more than once

_ENCODER = msgspec.json.Encoder(enc_hook=lambda number: msgspec.Raw(number.encode()))

_OPENING = re.compile(r"(?:[\s\ufeff]*+(?://|/\*)?\s*+(?:<!\[CDATA\[|<!--)(?:\s*+\*/)?){0,2}[\s\ufeff]*")
_CLOSING = re.compile(r"(?:(?://|/\*)?\s{0,20}(?:\]\]>|-->)(?:\s{0,20}\*/)?\s{0,20}){1,2}$")
_TYPES = re.compile(r"@type\W{1,40}?(\[[^\]]{0,200}|\w[\w:/.]{0,80})")
_CONTEXT = BytesAhoCorasick([b"@context"])
_EXCERPT_REACH = 30


class Number(str):
    """A JSON number as it was written: through a float, `12.500` and long identifiers would change."""

    __slots__ = ()


# For JSON within a script, which is no block: nothing is reported of it, so it need not be strict.
SCRIPT_DECODER = json.JSONDecoder(parse_float=Number, parse_int=Number, parse_constant=lambda _: None)


class ParsedBlock(msgspec.Struct):
    syntax: Source
    number: int
    line: int | None
    data: Any = None
    error: str | None = None
    excerpt: str = ""
    # Known only while the page is at hand:
    is_recommended: bool = False
    named_types: list[str] = []  # in a block that cannot be parsed

    @property
    def pointer(self) -> str:
        return f"{self.syntax}[{self.number}]"

    def stored(self) -> Block:
        text = self.excerpt if self.error else _ENCODER.encode(self.data).decode()
        return Block(self.syntax, self.number, self.line, text, self.error)

    @classmethod
    def from_stored(cls, block: Block) -> "ParsedBlock":
        if block.error:
            return cls(block.syntax, block.number, block.line, error=block.error, excerpt=block.text)
        return cls(block.syntax, block.number, block.line, _parse_json(block.text))


def jsonld_blocks(document: Document) -> list[ParsedBlock]:
    """Block by block, so that a bad one cannot take the good ones with it. Nothing is repaired."""
    blocks: list[ParsedBlock] = []
    texts: list[str] = []
    values = 0
    for script in document.tree.select("script[type*='ld+json' i]"):
        if is_json_ld(script) and (text := script.text).strip():
            values += text.count(",")
            limits.enforce(values, limits.JSON_VALUES, "JSON values")
            block = jsonld_block(text, len(blocks) + 1, script.source_line or 1)
            block.is_recommended = any(type(box) is DocumentFragment for box in script.ancestors)  # a `<template>`
            if not (block.is_recommended and block.error):  # a template is JSON only once it is filled in
                blocks.append(block)
                texts.append(text)
    # Scripts repeat what the page has already, so they are searched only where that sells nothing.
    if not any('"offers"' in text for text in texts) and _has_more_contexts(document, texts):
        for text, line in scripted_json_ld(document):
            limits.enforce(values := values + text.count(","), limits.JSON_VALUES, "JSON values")
            block = jsonld_block(text, len(blocks) + 1, line)
            if not block.error and all(block.data != other.data for other in blocks):
                blocks.append(block)
    return blocks


def _has_more_contexts(document: Document, texts: list[str]) -> bool:
    return len(document.places(_CONTEXT)) > sum(text.count("@context") for text in texts)


def jsonld_block(text: str, number: int, line: int) -> ParsedBlock:
    opening = _OPENING.match(text)
    start = opening.end() if opening else 0
    text = text.rstrip()
    closing = _CLOSING.search(text, max(start, len(text) - 80))
    try:
        return ParsedBlock("json-ld", number, line, _parse_json(text[start : closing.start() if closing else None]))
    except json.JSONDecodeError as error:
        at = start + error.pos
        place = f"line {line + text.count(chr(10), 0, at)}, column {at - text.rfind(chr(10), 0, at)}"
        excerpt = text[max(0, at - _EXCERPT_REACH) : at + _EXCERPT_REACH]
        problem = f"{error.msg.removesuffix(' at')} at {place}"
        words = (word for written in _TYPES.findall(text) for word in re.findall(r"\w+", written))
        types = sorted(set(filter(None, map(type_named, words))))
        return ParsedBlock("json-ld", number, line, error=problem, excerpt=excerpt, named_types=types)


def _parse_json(text: str) -> Any:
    """Strict JSON, with numbers as `Number`. Raises `json.JSONDecodeError`."""

    def refuse(constant: str) -> None:
        raise json.JSONDecodeError(f"{constant} is not JSON", text, text.find(constant))

    try:
        return json.loads(text, parse_float=Number, parse_int=Number, parse_constant=refuse, object_pairs_hook=_object)
    except RecursionError:
        raise limits.past(limits.MARKUP_DEPTH, "levels of nested markup") from None


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        by_key: dict[str, list[Any]] = {}
        for key, value in pairs:
            by_key.setdefault(key, []).append(value)
        for key, values in by_key.items():
            if any(value != values[0] for value in values) and not key.startswith("@"):
                members[key] = {REPEATED: values}
    return members


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
