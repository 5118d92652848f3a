"""A page's markup without its values: syntaxes, types and the subject's property paths."""

import re

from workbench.extraction.graph import Literal, Node
from workbench.extraction.markup.blocks import ParsedBlock, as_list

_DEPTH = 4
_SAMPLE = 50  # the members of a long list share their shape
_MOST_PATHS = 400
_NAME = re.compile(r"[A-Za-z_][\w:.-]{0,60}")
_NOT_OURS = {"review", "isrelatedto", "issimilarto", "itemlistelement", "hasmerchantreturnpolicy", "shippingdetails"}


def block_shape(block: ParsedBlock) -> set[str]:
    if block.error:
        return {f"{block.syntax}:!invalid"}
    if block.syntax != "opengraph":
        return set()
    return {f"opengraph:{name}" for name, value in block.data.items() if any(as_list(value)) and _NAME.fullmatch(name)}


def node_shape(nodes: list[Node], subjects: list[Node]) -> set[str]:
    shape = {f"{node.syntax}:{name}" for node in nodes if node.is_top for name in node.types if _NAME.fullmatch(name)}
    for subject in subjects[:_SAMPLE]:
        if subject.types and _NAME.fullmatch(subject.types[0]):
            _add_paths(shape, f"{subject.syntax}:{subject.types[0]}", [subject], {subject}, 1)
    return shape


def _add_paths(shape: set[str], path: str, nodes: list[Node], seen: set[Node], depth: int) -> None:
    shape.add(path)
    by_name: dict[str, list[Literal | Node]] = {}
    for node in nodes[:_SAMPLE]:
        for key, members in node.properties.items():
            by_name.setdefault(node.spellings[key], []).extend(members[:_SAMPLE])
    for name, members in by_name.items():
        # An empty value counts as absent: that is how it breaks.
        stated = any(isinstance(member, Node) or member.value not in (None, "") for member in members)
        if stated and len(shape) < _MOST_PATHS and _NAME.fullmatch(name):
            inner = [member for member in members if isinstance(member, Node) and member not in seen]
            is_leaf = depth == _DEPTH or name.lower() in _NOT_OURS
            _add_paths(shape, f"{path}.{name}", [] if is_leaf else inner, seen | set(inner), depth + 1)
