"""The pages that shops are made from: invented ones, real ones, and those that are served in a product's place."""

import gzip
import json
import zlib
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import product as combinations
from pathlib import Path
from typing import Any

from benchmarks.accuracy import part_of
from benchmarks.alerts.templates import Origin, Template
from workbench.extraction.pipeline import decoded
from workbench.model.page import Page
from workbench.model.urls import host_of

SITE = "https://shop.example"
REAL_FOLDERS = ("real-pages/2021", "real-pages/recent", "wide-pages/products")

_CARDS = "".join(
    f'<li class="product-card"><a href="/products/{n}"><h2>Lamp {n}</h2></a>'
    f'<span class="price">£{20 + n}.00</span></li>'
    for n in range(12)
)
ERROR = "<html><head><title>Error</title></head><body><h1>Error</h1></body></html>"
LISTING = f"<html><head><title>Lamps</title></head><body><main><h1>Lamps</h1><ul>{_CARDS}</ul></main></body></html>"
SHELL = """<!doctype html><html><head><title>Halden</title><script defer src="/static/app.js"></script></head>
<body><noscript>You need to enable JavaScript to run this app.</noscript><div id="root"></div></body></html>"""
WALL = """<!doctype html><html lang="en"><head><title>Before you continue</title></head><body><main>
<h1>We value your privacy</h1><p>We and our partners use cookies to run this site and to measure its use.</p>
<form method="post"><button>Accept all</button><button>Reject all</button><a href="/privacy">Manage settings</a></form>
</main></body></html>"""
CHALLENGE = """<!doctype html><html lang="en"><head><title>Robot check</title></head><body><main>
<h1>Please verify that you are human</h1><p>We have noticed unusual traffic from your network.</p>
<form method="post"><img src="/captcha.png" alt=""><input name="captcha"><button>Continue</button></form>
</main></body></html>"""
HOME = f"""<!doctype html><html lang="en"><head><title>Halden | Lighting for every room</title>
<link rel="canonical" href="{SITE}/"><meta property="og:type" content="website"><script type="application/ld+json">
{{"@context": "https://schema.org", "@type": "WebSite", "name": "Halden", "url": "{SITE}/"}}</script></head>
<body><main><h1>Lighting for every room</h1><p>Free delivery over £50.</p><h2>New in</h2><ul>{_CARDS}</ul></main></body>
</html>"""
NOT_FOUND = """<!doctype html><html lang="en"><head><title>Page not found | Halden</title></head><body>
<header><a href="/">Home</a> <a href="/collections/all">Shop</a> <a href="/cart">Basket</a></header><main>
<h1>Sorry, we can't find that page</h1><p>It may have moved, or the address may be mistyped.</p>
<form action="/search"><input name="q"><button>Search</button></form></main></body></html>"""
# The server turns on an encoding that the crawler does not unpack, and the body is saved as text.
STILL_COMPRESSED = zlib.compress(HOME.encode()).decode(errors="replace")


def _microdata(node: dict[str, Any], name: str | None = None) -> str:
    members = "".join(
        _microdata(value, key) if isinstance(value, dict) else f'<meta itemprop="{key}" content="{value}">'
        for key, value in node.items()
        if key != "@type"
    )
    itemprop = f' itemprop="{name}"' if name else ""
    return f'<div{itemprop} itemscope itemtype="https://schema.org/{node["@type"]}">{members}</div>'


def _invented(syntax: str, identifiers: dict[str, str], code: str) -> Template:
    url, title = f"{SITE}/products/lamp", "Arc Desk Lamp"
    offer = {"@type": "Offer", "price": "42.95", "priceCurrency": "GBP", "availability": "https://schema.org/InStock"}
    brand = {"@type": "Brand", "name": "Halden"}
    product = {"@type": "Product", "name": title, "url": url, **identifiers, "brand": brand, "offers": offer}
    head = f'<link rel="canonical" href="{url}">' if identifiers else ""
    if "json-ld" in syntax:
        block = json.dumps({"@context": "https://schema.org"} | product)
        head += f'<script type="application/ld+json">{block}</script>'
    if "opengraph" in syntax:
        head += f'<meta property="og:type" content="product"><meta property="og:title" content="{title}">'
    html = f"""<!doctype html><html lang="en"><head><meta charset="utf-8"><title>{title}</title>{head}</head>
<body><header><a href="/">Home</a></header><main>{_microdata(product) if syntax == "microdata" else ""}
<div class="product"><h1>{title}</h1><p><span class="price">£42.95{code}</span></p><p class="stock">In stock</p>
<form action="/cart"><button>Add to basket</button></form>
<p>A steel lamp with a weighted base.</p></div></main></body></html>"""
    return Template(f"{syntax}, {' and '.join(identifiers) or 'no sku'}{code}", "invented", html, url)


def invented_templates() -> list[Template]:
    syntaxes = ("json-ld", "json-ld and opengraph", "microdata")
    identifiers: list[dict[str, str]] = [{"sku": "LMP-2041", "gtin13": "4006381333931"}, {"sku": "LMP-2041"}, {}]
    return [_invented(*choice) for choice in combinations(syntaxes, identifiers, ("", " GBP"))]


def real_pages(shared: Path) -> dict[str, list[tuple[Path, dict[str, str]]]]:
    """Each host's files, with their lines of the manifest."""
    by_host: dict[str, list[tuple[Path, dict[str, str]]]] = {}
    for folder in REAL_FOLDERS:
        for line in map(json.loads, (shared / folder / "pages.jsonl").read_bytes().splitlines()):
            by_host.setdefault(host_of(line["url"]), []).append((shared / folder / line["file"], line))
    return by_host


def real_template(pages: list[tuple[Path, dict[str, str]]]) -> Template | None:
    """The first of a host's pages on which an edit of the price takes."""
    return next((template for template in _read(pages) if template.takes_prices()), None)


def _read(pages: list[tuple[Path, dict[str, str]]]) -> Iterator[Template]:
    for path, line in pages:
        page = Page(gzip.decompress(path.read_bytes()), datetime.now(UTC), content_type=line.get("content_type"))
        origin: Origin = "real, held aside" if part_of(line["url"]) == "held-aside" else "real"
        yield Template(path.name, origin, decoded(page), line["url"])
