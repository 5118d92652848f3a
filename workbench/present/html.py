"""HTML in which text stays text: whatever is not already `Html` is escaped."""

from collections.abc import Iterable
from typing import Any, Literal

from markupsafe import Markup

from workbench.model.urls import is_web_url
from workbench.running import EMPTY_CLASS, output_assets
from workbench.wording import percent, slug

Tone = Literal["neutral", "good", "warn", "bad", "info"]

_VOID = {"br", "hr", "img", "input"}


class Html(Markup):
    """Trusted markup that displays itself in a notebook. `+`, `format` and `join` escape what they are given."""

    __slots__ = ()

    def _repr_html_(self) -> str:
        # The two classes stop JupyterLab from typesetting "$5 and $6" as mathematics.
        return f'<div class="wb tex2jax_ignore mathjax_ignore">{self}</div>{output_assets()}' if self else ""

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text("<HTML>" if self else "")


def join(*children: object, separator: str = "") -> Html:
    """The children one after another. Lists and generators are flattened, and None is left out.

    >>> print(join("a < b", None, [tag("br"), 2]))
    a &lt; b<br>2
    """
    nested = (
        join(*child, separator=separator) if isinstance(child, Iterable) and not isinstance(child, str) else child
        for child in children
        if child is not None
    )
    return Html.escape(separator).join(map(Html.escape, nested))


def tag(name: str, /, *children: object, **attributes: object) -> Html:
    """An element. `class_` gives `class`, `data_sort` gives `data-sort`, and None or False leaves an attribute out.

    >>> print(tag("p", "<b>", class_='a"b', hidden=False))
    <p class="a&#34;b">&lt;b&gt;</p>
    """
    pairs = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{Html.escape("" if value is True else str(value))}"'
        for key, value in attributes.items()
        if value is not None and value is not False
    )
    return Html(f"<{name}{pairs}>" if name in _VOID else f"<{name}{pairs}>{join(*children)}</{name}>")


def link(url: str | None, text: object = None) -> Html:
    """A link to an address that a site gave. Anything but http and https stays text.

    >>> print(link("javascript:alert(1)"))
    javascript:alert(1)
    """
    shown = url if text is None else text
    if not is_web_url(url):
        return join(shown)
    return tag("a", shown, href=url, rel="noreferrer")


def page_link(url: str) -> Html:
    """A short link, for a column of URLs."""
    return link(url, "page") if is_web_url(url) else join(url)


def host_link(host: str) -> Html:
    """It is given its address once the host has a profile."""
    return tag("a", host, data_profile=slug(host))


def heading(text: str, level: int = 2) -> Html:
    return tag(f"h{level}", text, id=slug(text))


def paragraph(*children: object) -> Html:
    return tag("p", *children)


def muted(*children: object) -> Html:
    return tag("p", *children, class_="wb-muted")


def nothing(text: str) -> Html:
    """Says that there is nothing to show. A section tagged `remove-if-empty` is published without it."""
    return tag("p", text, class_=f"wb-muted {EMPTY_CLASS}") if text else join()


def code(text: object) -> Html:
    return tag("code", text)


def code_block(*children: object) -> Html:
    return tag("pre", *children, class_="wb-code")


def badge(text: object, tone: Tone = "neutral") -> Html:
    """Bold, so that it stands out in an untrusted notebook too, where Jupyter strips our styles."""
    return tag("b", text, class_=f"wb-badge wb-{tone}")


def share_bar(share: float) -> Html:
    """A percentage with its bar, for a column of a table."""
    return join(percent(share), tag("span", tag("i", style=f"width:{share:.0%}"), class_="wb-bar"))


def callout(*children: object, tone: Tone = "info") -> Html:
    return tag("div", *children, class_=f"wb-callout wb-{tone}")


def details(summary: object, *children: object, unfolded: bool = False) -> Html:
    return tag("details", tag("summary", summary), *children, open=unfolded)


def tile(value: object, label: object, tone: Tone = "neutral", notes: Iterable[object] = ()) -> Html:
    """A headline figure. Put several in `tiles`."""
    words = tag("span", join(label, *notes, separator=tag("br") + " "))
    return tag("div", tag("strong", value), " ", words, class_=f"wb-tile wb-{tone}")


def tiles(*children: object) -> Html:
    return tag("div", *children, class_="wb-tiles")


def side_by_side(*children: object) -> Html:
    return tag("div", (tag("div", child) for child in children), class_="wb-columns")


def prose(text: str) -> Html:
    """A sentence, with what it quotes in backticks set as code."""
    return join(code(part) if number % 2 else part for number, part in enumerate(text.split("`")))
