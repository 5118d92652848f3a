"""The text that a visitor sees around the heading, as one string that remembers its elements."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from functools import lru_cache
from itertools import accumulate, count

from msgspec import Struct
from turbohtml import Element, Node, Text

from workbench.extraction.hints import lineage
from workbench.extraction.shop_words import Phrases, word_set

# Where two elements meet within a line. Regular expressions and `str.split` count it as white space.
SEAM = "\x1f"

_INLINE = word_set("""
    a abbr b bdi bdo big cite code data del em font i ins mark nobr s small span strike strong sub sup time u
    wbr
""")
_UNREAD = word_set("""
    script style noscript template svg iframe select textarea datalist head meta link img picture video nav
    footer dialog
""")
_MAYBE_HIDDEN = (
    "[hidden], [style*=none i], [style*=hidden i], [role=dialog], [role=navigation], [role=tooltip], "
    "[class*=hid i], .d-none, .modal, .invisible"
)
_HIDDEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_HIDDEN_CLASS = re.compile(
    r"(?<!\S)(?:(?!visually|sr-|mobile|sm|xs|print|overflow)(?:[a-z]{1,4}[-_])?hid(?:e|den)|d-none|modal|invisible)(?!\S)"
)
_SHOWN_WHEN_WIDE = re.compile(r"(?:sm|md|lg|xl|desktop)[:-](?:block|flex|inline|grid|table)|visible-(?:md|lg)")
_STRUCK = "del, s, strike, [style*=line-through i], .line-through"
_CONTROLS = frozenset({"button", "input", "a"})
_LANDMARKS = _CONTROLS | {"h2", "h3", "h4", "h5"}
_BUTTON_LIKE = (
    "input:is([type=submit], [type=button], [type=image]), "
    "a:is([class*=btn i], [class*=button i], [class*=cart i], [class*=buy i], [role=button], [onclick], [href*=cart i])"
)
_UNSEEN = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]")
_OWN_ELEMENTS = 200
_LONGEST_PIECE = 110  # prose is only context, and patterns must stay quick on it


def _is_hidden(element: Element) -> bool:
    """Whether a visitor at a desk misses the element. Text for screen readers counts as shown."""
    return bool(
        # React streams the late parts of a page in hidden elements, which a script then shows.
        element.matches("[hidden]:not([id^='S:']), [role=dialog], [role=navigation], [role=tooltip]")
        or _HIDDEN_STYLE.search(element.attr("style") or "")
        or _is_named_hidden(element.attr("class") or "")
    )


@lru_cache(maxsize=1024)
def _is_named_hidden(names: str) -> bool:
    return bool(_HIDDEN_CLASS.search(names)) and not _SHOWN_WHEN_WIDE.search(names)


def is_in_hidden(element: Element) -> bool:
    suspect = element.closest(_MAYBE_HIDDEN)
    return suspect is not None and any(box.matches(_MAYBE_HIDDEN) and _is_hidden(box) for box in lineage(suspect))


def is_struck(element: Element) -> bool:
    return element.closest(_STRUCK) is not None


def tidy(text: str) -> str:
    return " ".join(text.replace(SEAM, "").split())


Piece = tuple[str, Element]
Place = tuple[int, Element]
Line = tuple[int, int, str]  # its distance from the anchor, its offset and its text


class Region(Struct, frozen=True):
    """Blocks are lines of `text`, and a SEAM stands wherever the text passes to another element."""

    text: str
    start: int  # of the anchor's own text
    end: int
    pieces: list[Piece]
    offsets: list[int]  # of each piece
    around_anchor: frozenset[Element]  # the anchor and its ancestors
    controls: list[Place]  # buttons, and links that may be drawn as buttons
    subheadings: list[Place]

    def element_at(self, offset: int) -> Element:
        return self.pieces[bisect_right(self.offsets, offset) - 1][1]

    def pieces_between(self, start: int, end: int) -> list[Piece]:
        return self.pieces[bisect_right(self.offsets, start) - 1 : bisect_left(self.offsets, end)]

    def end_of(self, box: Element, offset: int) -> int:
        """Where the text leaves a box that it is in at this offset."""
        first = bisect_left(self.offsets, offset)
        index = bisect_left(self.pieces, True, first, key=lambda piece: box not in self.branch(piece[1]))
        return self.offsets[index]

    def line_around(self, start: int, end: int) -> tuple[int, int]:
        return self.text.rfind("\n", 0, start) + 1, self.text.find("\n", end)

    def distance(self, offset: int) -> int:
        """Lines from the anchor, negative before it."""
        if offset < self.start:
            return -self.text.count("\n", offset, self.start)
        return self.text.count("\n", self.start, offset)

    def lines(self, before: int, after: int) -> list[Line]:
        """So many lines on either side of the anchor."""
        earlier = self.text[: self.start].split("\n")[-before - 1 : -1]
        texts = earlier + self.text[self.start :].split("\n", after)[:after]
        first = self.start - sum(map(len, earlier)) - len(earlier)
        offsets = accumulate([len(text) + 1 for text in texts], initial=first)
        return list(zip(count(-len(earlier)), offsets, texts))

    def branch(self, element: Element) -> list[Element]:
        """The element and those of its ancestors that do not hold the anchor too."""
        branch = []
        node: Node | None = element
        while isinstance(node, Element) and node not in self.around_anchor:
            branch.append(node)
            node = node.parent
        return branch


class _Walk:
    """Collects the text of nodes, in either direction, until it has met `budget` elements."""

    def __init__(self, budget: int, backwards: bool = False, longest: int | None = None) -> None:
        self.budget = budget
        self.backwards = backwards
        self.longest = longest
        self.pieces: list[Piece] = []
        self.landmarks: list[Place] = []  # by the number of their first piece
        self.line_is_open = False

    def visit(self, nodes: Iterable[Node], parent: Element) -> None:
        """The hottest loop of the whole chain, hence its few calls."""
        pieces = self.pieces
        for node in nodes:
            if type(node) is Text:
                if not (text := node.data).isspace():
                    self.add(text, parent)
                elif self.line_is_open and pieces[-1][0] != " ":
                    pieces.append((" ", pieces[-1][1]))
            elif type(node) is Element and (tag := node.tag) not in _UNREAD:
                self.budget -= 1
                if self.budget < 0:
                    return
                if node.matches(_MAYBE_HIDDEN) and _is_hidden(node):
                    continue
                if self.line_is_open and tag not in _INLINE:
                    self.end_line()
                if tag in _LANDMARKS:
                    self.note(node, tag)
                if len(node):
                    self.visit(reversed(node.children) if self.backwards else node, node)
                if self.line_is_open and tag not in _INLINE:
                    self.end_line()

    def note(self, element: Element, tag: str) -> None:
        if tag in ("a", "input") and not element.matches(_BUTTON_LIKE):
            return
        self.landmarks.append((len(self.pieces), element))
        if tag == "input":
            self.add(element.attr("value") or element.attr("alt") or "", element)

    def add(self, text: str, element: Element) -> None:
        words = " ".join(text.strip()[: self.longest].split())
        continues = self.line_is_open and not self.backwards and self.pieces[-1][1] == element
        piece = f"{'' if continues else SEAM}{' ' * text[:1].isspace()}{words}{' ' * text[-1:].isspace()}"
        self.pieces.append((piece if piece.isascii() else _UNSEEN.sub("", piece), element))
        self.line_is_open = True

    def end_line(self) -> None:
        self.pieces.append(("\n", self.pieces[-1][1]))
        self.line_is_open = False

    def leave(self, anchor: Element) -> None:
        for element in lineage(anchor):
            if self.budget < 0 or not isinstance(parent := element.parent, Element):
                break
            if self.line_is_open and element.tag not in _INLINE:
                self.end_line()
            self.visit(element.previous_siblings if self.backwards else element.next_siblings, parent)
        if self.line_is_open:
            self.end_line()


def region_around(anchor: Element, before: int, after: int, longest: int | None = _LONGEST_PIECE) -> Region:
    """The anchor's own text, with that of so many elements on either side, each text node cut to `longest`."""
    earlier = _Walk(before, backwards=True, longest=longest)
    if before:
        earlier.leave(anchor)
    later = _Walk(after or _OWN_ELEMENTS, longest=longest)
    later.visit(anchor, anchor)
    if later.line_is_open:
        later.end_line()
    own_count = len(later.pieces)
    if after:
        later.leave(anchor)
    line_end = ("\n", anchor)
    pieces = [*earlier.pieces[::-1], line_end, *later.pieces, line_end]
    first = len(earlier.pieces) + 1
    texts = [text for text, _ in pieces]
    offsets = [0, *accumulate(map(len, texts))]
    landmarks = [(offsets[max(0, first - 2 - number)], element) for number, element in earlier.landmarks[::-1]]
    landmarks += [(offsets[first + number], element) for number, element in later.landmarks]
    return Region(
        text="".join(texts),
        start=offsets[first],
        end=offsets[first + own_count],
        pieces=pieces,
        offsets=offsets[:-1],
        around_anchor=frozenset(lineage(anchor)),
        controls=[place for place in landmarks if place[1].tag in _CONTROLS],
        subheadings=[place for place in landmarks if place[1].tag not in _CONTROLS],
    )


def lines_saying(phrases: Phrases, lines: list[Line], longest: int) -> list[int]:
    """The indexes of the short lines that hold a phrase."""
    return phrases.among([text if len(text) <= longest or not distance else "" for distance, _, text in lines])


def region_of_text(text: str) -> Region:
    return region_around(Element("p", children=[Text(text)]), 0, 0)


def shown_text(element: Element, budget: int = _OWN_ELEMENTS) -> str:
    """The element's own lines, whole."""
    walk = _Walk(budget)
    walk.visit(element, element)
    return "".join([text for text, _ in walk.pieces])
