"""Which of the things that a crawler saved are pages."""

import re

from workbench.corpus.files import HEAD_BYTES
from workbench.model.page import Page, Skipped
from workbench.model.product_urls import is_json_path

NOT_A_PAGE = "not a page"
EMPTY = "empty file"
REDIRECT = "redirect"
NO_CONTENT = "response with no content"
UTF8_HTML = "text/html; charset=utf-8"

_ASSET_PATH = re.compile(
    r"/\.well-known/|\.(m?js|css|map|json|xml|gz|txt|ico|png|jpe?g|gif|webp|avif|svg|woff2?|[ot]tf|eot|pdf|mp[34]|webm"
    r"|webmanifest|zip)$",
    re.IGNORECASE,
)
_HTML = re.compile(
    rb"<(!doctype\s+html|html|head|body|title|meta|script|div|span|main|section|article|h1|p)[\s>]", re.I
)
_OWN_NAME = re.compile(
    rb"<(?:title|h1)\b[^<]{0,400}|<(?:link|meta)\b[^<>]{0,2000}(?:canonical|og:url)[^<>]{0,2000}>", re.IGNORECASE
)
_MARKUP_JSON = re.compile(rb'"(@context|@type|@graph|variants|handle)"\s*:')


def page_or_skipped(page: Page) -> Page | Skipped:
    """The response as a page, or the reason that it is none."""
    reason = skip_reason(page)
    if not reason and not page.failure and (page.status or 200) < 400 and not _has_page_body(page):
        reason = NOT_A_PAGE
    return Skipped(page.origin, reason, page.url) if reason else page


def skip_reason(page: Page) -> str | None:
    """Why a response is no page, as far as can be told without its body."""
    status, kind = page.status or 200, _media_type(page.content_type)
    if status < 200 or status in {204, 205, 304}:
        return NO_CONTENT
    if is_redirect(status):
        return REDIRECT
    if status >= 400 or page.failure:
        # A missing favicon or robots.txt comes as HTML too, and says nothing about the shop's pages.
        return NOT_A_PAGE if is_asset(page.url) else None
    is_possible = "/" not in kind or kind.endswith(("html", "json", "xml", "/plain", "/octet-stream"))
    return None if is_possible or is_json_path(_path(page.served_url)) else NOT_A_PAGE


def _text_start(head: bytes) -> bytes:
    return head[:HEAD_BYTES].lstrip(b"\xef\xbb\xbf\xff\xfe").replace(b"\0", b"").lstrip()


def looks_like_json(head: bytes) -> bool:
    return _text_start(head).startswith((b"{", b"["))


def has_end_tag(body: bytes) -> bool:
    return b"</html>" in body[-1024:].lower()


def looks_like_page(head: bytes) -> bool:
    """
    >>> [looks_like_page(head) for head in (b"<!DOCTYPE html>", b'{"@type": "Product"}', b"<svg><title>", b'{"a": 1}')]
    [True, True, False, False]
    """
    text = _text_start(head)
    if looks_like_json(text):
        return bool(_MARKUP_JSON.search(text))
    is_other_xml = re.match(rb"(<\?.*?\?>|<!--.*?-->|\s)*+<(!doctype )?(svg|rss|feed|urlset)", text[:1024], re.I | re.S)
    return text.startswith(b"<") and not is_other_xml and bool(_HTML.search(text))


def _media_type(content_type: str | None) -> str:
    return re.split("[;,]", content_type or "")[0].strip().lower()


def as_utf8(content_type: str | None) -> str:
    """The content type of a body that reached us as text, whatever its `<meta>` may still say."""
    return f"{_media_type(content_type) or 'text/html'}; charset=utf-8"


def _path(url: str | None) -> str:
    return re.sub(r"^[^/]*//[^/]*|[?#].*", "", url or "")


def is_asset(url: str | None) -> bool:
    return bool(_ASSET_PATH.search(_path(url)))


def is_redirect(status: int | None) -> bool:
    return status is not None and 300 <= status < 400 and status != 304


def own_names(page: Page) -> list[bytes]:
    """The tags in which a page gives its title and its URL, found without parsing it."""
    return _OWN_NAME.findall(page.body, 0, HEAD_BYTES)


def _has_page_body(page: Page) -> bool:
    path = _path(page.served_url)
    if is_json_path(path):
        return looks_like_json(page.body)
    if _media_type(page.content_type).endswith(("html", "xhtml+xml", "ld+json")):
        return not path.endswith("/robots.txt") and not path.startswith("/.well-known/")
    return looks_like_page(page.body)
