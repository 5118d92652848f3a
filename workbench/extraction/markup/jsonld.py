"""JSON-LD, block by block, so that a bad block cannot take the good ones with it. Nothing is repaired."""

import json
import re

from turbohtml import DocumentFragment

from workbench import limits
from workbench.extraction.document import Document, is_json_ld
from workbench.extraction.markup.blocks import ParsedBlock, parse_json

_OPENING = re.compile(r"(?:[\s\ufeff]*+(?://|/\*)?\s*+(?:<!\[CDATA\[|<!--)(?:\s*+\*/)?){0,2}[\s\ufeff]*")
_CLOSING = re.compile(r"(?:(?://|/\*)?\s{0,20}(?:\]\]>|-->)(?:\s{0,20}\*/)?\s{0,20}){1,2}$")
_EXCERPT_REACH = 30


def jsonld_blocks(document: Document) -> list[ParsedBlock]:
    blocks: list[ParsedBlock] = []
    values = 0
    for script in document.scripts:
        if is_json_ld(script) and (text := script.text).strip():
            values += text.count(",")
            limits.enforce(values, limits.JSON_VALUES, "JSON values")
            blocks.append(jsonld_block(text, len(blocks) + 1, script.source_line or 1))
            blocks[-1].is_recommended = any(type(box) is DocumentFragment for box in script.ancestors)  # a `<template>`
    return blocks


def jsonld_block(text: str, number: int, line: int) -> ParsedBlock:
    opening = _OPENING.match(text)
    start = opening.end() if opening else 0
    text = text.rstrip()
    closing = _CLOSING.search(text, max(start, len(text) - 80))
    try:
        return ParsedBlock("json-ld", number, line, parse_json(text[start : closing.start() if closing else None]))
    except json.JSONDecodeError as error:
        at = start + error.pos
        place = f"line {line + text.count(chr(10), 0, at)}, column {at - text.rfind(chr(10), 0, at)}"
        excerpt = text[max(0, at - _EXCERPT_REACH) : at + _EXCERPT_REACH]
        return ParsedBlock(
            "json-ld", number, line, error=f"{error.msg.removesuffix(' at')} at {place}", excerpt=excerpt
        )
