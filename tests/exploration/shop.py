"""Small pages of an invented shop."""

import json

from workbench import Workspace
from workbench.exploration.exploring import Exploration

HOST = "shop.example"


def product(number, price, currency="EUR", **more):
    offer = {"@type": "Offer", "price": price, "availability": "https://schema.org/InStock"}
    offer |= {"priceCurrency": currency} if currency else {}
    return {
        "@type": "Product",
        "name": f"Mug {number}",
        "sku": f"M-{number}",
        "image": "/m.jpg",
        "offers": offer,
    } | more


def page(number, shown, markup=None, extra="", host=HOST, language="de"):
    block = json.dumps({"@context": "https://schema.org"} | markup).replace("<", "\\u003c") if markup else None
    return f"""<html lang="{language}"><head><meta charset="utf-8">
        <link rel="canonical" href="https://{host}/products/mug-{number}">
        {f'<script type="application/ld+json">{block}</script>' if block else ""}</head>
        <body><main><h1>Mug {number}</h1><p class="sale-price">{shown}</p><button>Add to cart</button>{extra}</main>"""


def save(folder, pages):
    (folder / "pages").mkdir(exist_ok=True)
    for number, html in enumerate(pages):
        (folder / "pages" / f"{number}.html").write_text(html, "utf-8")
    return folder / "pages"


def explore(folder, pages, *targets, **options):
    return Exploration(Workspace(folder), [save(folder, pages), *targets], **options)
