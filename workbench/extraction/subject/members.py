"""Reading one property of a node, and noting what is wrong with it."""

from workbench.evidence import Notice, Value
from workbench.extraction.graph import Literal, Node
from workbench.extraction.subject.addresses import PageIdentity
from workbench.extraction.text import quoted


def unresolved(node: Node, name: str) -> Notice:
    message = f"{node.pointer} refers to {quoted(node.written_id or '')}, which the page does not define"
    return Notice("unresolved_reference", name, message)


def linked_nodes(node: Node, name: str, notices: list[Notice]) -> list[Node]:
    """The entities that a property must hold."""
    found = []
    for member in node.all(name):
        if isinstance(member, Literal):
            if member.text or member.value is True:
                stated = quoted(member.text or "true")
                notices.append(Notice("invalid_structure", name, f"{member.pointer} is {stated}, not an object"))
        elif member.is_reference:
            notices.append(unresolved(member, name))
        else:
            found.append(member)
    return found


def in_page_language(members: list[Literal | Node], page: PageIdentity) -> list[Literal | Node]:
    """The same members, with those in the page's language first."""
    if len(members) < 2 or not page.language:
        return members

    def distance(member: Literal | Node) -> int:
        language = (member.language or "").lower() if isinstance(member, Literal) else ""
        return 0 if language == page.language else 1 if language[:2] == page.language[:2] else 3 if language else 2

    return sorted(members, key=distance)


def texts(
    node: Node, names: tuple[str, ...], page: PageIdentity, notices: list[Notice], inner: tuple[str, ...] = ("name",)
) -> list[Value]:
    """The texts of the first property that has any. Of an entity, its `inner` property stands for it."""
    for name in names:
        found = []
        for member in in_page_language(node.all(name), page):
            if isinstance(member, Literal):
                found += [Value(text, member.pointer)] if (text := member.text) else []
            elif member.is_reference and "url" in inner and "#" not in (member.written_id or "#"):
                found.append(Value(member.written_id or "", member.pointer))
            elif member.is_reference:
                notices.append(unresolved(member, name))
            elif inner:
                found += texts(member, inner, page, notices, ())[:1]
        if found:
            return found
    return []
