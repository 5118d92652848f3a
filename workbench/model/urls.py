"""When two URLs name the same page, and which host it is on."""

import re
from functools import lru_cache
from urllib.parse import parse_qsl, quote, unquote, urlencode, urljoin, urlsplit

import idna

from workbench.model.url_secrets import without_secrets

UNKNOWN_HOST = "unknown"

TRACKING = re.compile(
    r"utm_.*|pr_(prod_strat|rec_id|rec_pid|ref_pid|seq)|pd_rd_.*|pf_rd_.*|mc_[ce]id|gad_.*|_pos|_sid|_ss|_psq|_fid|_ga|_gl"
    r"|gclid|gclsrc|gbraid|wbraid|dclid|fbclid|msclkid|yclid|ttclid|twclid|igshid|srsltid",
    re.IGNORECASE,
)
# Most URLs have nothing to escape, sort or resolve, and `urllib` takes ten times as long to find that out.
_PLAIN_URL = re.compile(
    r"(?P<origin>https?://(?P<host>[a-z0-9.-]+))(?P<path>/[\w.~/-]*)(?:\?(?P<name>[\w.~-]+)=(?P<value>[\w.~-]+))?",
    re.ASCII,
)
_FROM_ROOT = re.compile(r"(?:/[\w~-][\w.~-]*)+/?(?:\?[\w=&-]+)?(?:#[\w-]+)?")
_ARCHIVED = re.compile(r"(?:(?:https?:)?//[^/]+)?(?:/[\w.-]+){0,3}/\d{8,17}(?:[a-z]{2}_)?/(https?):/+(?=\w)")
_DEFAULT_PORTS = {"http": 80, "https": 443}


def is_web_url(url: str | None) -> bool:
    return (url or "").lower().startswith(("http://", "https://"))


@lru_cache(maxsize=1024)
def host_of(url: str | None) -> str:
    """
    >>> host_of("https://WWW.Shop.example:8443/p/1"), host_of("http://[x"), host_of(None)
    ('shop.example', 'unknown', 'unknown')
    """
    try:
        name = plain["host"] if (plain := _PLAIN_URL.match(url or "")) else urlsplit(url or "").hostname or ""
    except ValueError:
        return UNKNOWN_HOST
    return _in_ascii(name).rstrip(".").removeprefix("www.") or UNKNOWN_HOST


def _in_ascii(name: str) -> str:
    """
    >>> _in_ascii("müller.example"), _in_ascii("straße.example")
    ('xn--mller-kva.example', 'xn--strae-oqa.example')
    """
    try:
        return name if name.isascii() else idna.encode(name, uts46=True).decode()
    except UnicodeError:
        return name


def path_of(url: str | None) -> str:
    """The path as settings and markets compare it: decoded, in lower case, each step followed by a slash.

    >>> path_of("https://shop.example/UK/caf%C3%A9?x=1"), path_of("https://shop.example/"), path_of("http://[x")
    ('uk/café/', '', '')
    """
    try:
        steps = unquote(urlsplit(url or "").path).lower().split("/")
    except ValueError:
        return ""
    return "".join(f"{step}/" for step in steps if step)


def named_host(text: str) -> str:
    """The host that a user means by a bare name or a pasted URL.

    >>> named_host("WWW.Shop.example"), named_host("https://shop.example/p/1")
    ('shop.example', 'shop.example')
    """
    text = text.strip()
    return host_of(text if "//" in text else f"//{text}")


def named_path(text: str) -> str:
    """The path after such a name, if any.

    >>> named_path("shop.example/UK"), named_path("https://shop.example/")
    ('uk/', '')
    """
    return path_of(text.strip() if "//" in text else f"//{text.strip()}")


@lru_cache(maxsize=4096)
def normalise_url(url: str) -> str:
    """The URL without its fragment, tracking parameters, secrets and accidents of spelling.

    >>> normalise_url("HTTPS://Shop.example:443/caf%c3%a9?size=m&utm_source=x&colour=red#top")
    'https://shop.example/caf%C3%A9?colour=red&size=m'
    """
    return respelt(without_secrets(url))


def respelt(url: str) -> str:
    if (plain := _PLAIN_URL.fullmatch(url)) and not TRACKING.fullmatch(plain["name"] or ""):
        return url
    try:
        parts = urlsplit(url.strip())
        port = parts.port
    except ValueError:
        return url
    host = _in_ascii(parts.hostname or "")
    if ":" in host:
        host = f"[{host}]"
    if port and port != _DEFAULT_PORTS.get(parts.scheme):
        host += f":{port}"
    # Escapes that are not UTF-8 must survive, or two pages in a legacy charset would share one URL.
    lossless = "surrogateescape"
    path = "/".join(
        quote(unquote(step, errors=lossless), safe="!$&'()*+,;=:@", errors=lossless) for step in parts.path.split("/")
    )
    pairs = parse_qsl(parts.query, keep_blank_values=True, errors=lossless)
    query = urlencode(sorted(pair for pair in pairs if not TRACKING.fullmatch(pair[0])), errors=lossless)
    return f"{parts.scheme}://{host}{path or '/'}{'?' if query else ''}{query}"


def path_and_query(url: str) -> tuple[str, list[tuple[str, str]]]:
    """Both decoded. Raises `ValueError` for what is no URL.

    >>> path_and_query("https://shop.example/p/1?size=m"), path_and_query("/caf%C3%A9?a=1&b=")
    (('/p/1', [('size', 'm')]), ('/café', [('a', '1')]))
    """
    if plain := _PLAIN_URL.fullmatch(url):
        return plain["path"], [(plain["name"], plain["value"])] if plain["name"] else []
    parts = urlsplit(url)
    return unquote(parts.path), parse_qsl(parts.query)


def bare_url(url: str) -> str:
    """The URL without its scheme, `www.` and last slash, which people and sitemaps write either way.

    >>> bare_url("http://www.shop.example/p/1/?utm_source=x"), bare_url("https://shop.example/p/?id=1")
    ('shop.example/p/1', 'shop.example/p?id=1')
    """
    return re.sub(r"^\w+://(www\.)?|/(?=\?|$)", "", normalise_url(url))


def unarchived(url: str) -> str:
    """The address without what a web archive put before it.

    >>> unarchived("https://archive.example/web/20240312094500im_/https://shop.example/p/1"), unarchived("/p/20240312")
    ('https://shop.example/p/1', '/p/20240312')
    """
    prefix = _ARCHIVED.match(url)
    return f"{prefix[1]}://{url[prefix.end() :]}" if prefix else url


def absolute_url(reference: str, base: str | None) -> str:
    """The reference resolved against the base, or as it is where that cannot be done."""
    if reference.startswith(("https://", "http://")) and "/." not in reference and reference[-1] not in "#?":
        return reference.strip()  # nearly every one, and `urljoin` is slow
    if _FROM_ROOT.fullmatch(reference) and (plain := _PLAIN_URL.match(base or "")):
        return plain["origin"] + reference
    try:
        return urljoin(base or "", reference.strip())
    except ValueError:
        return reference
