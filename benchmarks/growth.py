"""How the cost of one page grows with ten times the content, and what the worst pages cost before they are refused.

python -m benchmarks.growth
"""

import json
import multiprocessing
import resource
import time
from collections.abc import Callable

import workbench
from benchmarks.caches import empty_caches
from workbench.model import limits

URL = "https://shop.example/p/1"
SCHEMA = "https://schema.org/"


def script(data: object) -> str:
    return f'<script type="application/ld+json">{json.dumps(data)}</script>'


def cap(number: int) -> dict[str, object]:
    offer = {"@type": "Offer", "price": f"{number + 1}.50", "priceCurrency": "EUR", "url": f"{URL}?variant={number}"}
    return {"@type": "Product", "name": "Cap", "sku": f"C-{number}", "offers": offer}


def microdata(count: int) -> str:
    offer = f'<p itemprop="offers" itemscope itemtype="{SCHEMA}Offer"><b itemprop="price">{{}} EUR</b></p>'
    return f'<div itemscope itemtype="{SCHEMA}Product">' + "".join(offer.format(number + 1) for number in range(count))


def rdfa(count: int) -> str:
    offer = '<p property="offers" typeof="Offer"><b property="price">{} EUR</b></p>'
    return f'<div vocab="{SCHEMA}" typeof="Product">' + "".join(offer.format(number + 1) for number in range(count))


GROWING: dict[str, Callable[[int], str]] = {
    "variants in a group": lambda count: script({"@type": "ProductGroup", "hasVariant": [*map(cap, range(count))]}),
    "sibling blocks": lambda count: "".join(script(cap(number)) for number in range(count)),
    "blocks with one @id": lambda count: "".join(script(cap(number) | {"@id": "#p"}) for number in range(count)),
    "microdata offers": microdata,
    "RDFa offers": rdfa,
    "elements with prices": lambda count: '<div class="card"><a href="/p/2">Mug</a><b>€12.50</b></div>' * count * 10,
}
HOSTILE: dict[str, Callable[[], str]] = {
    "too many bytes": lambda: "x" * (limits.PAGE_BYTES + 1),
    "NUL bytes": lambda: "<p>" + "\0" * (limits.PAGE_BYTES - 100),
    "too many tags": lambda: "<p>" * 5_000_000,
    "reopened formatting tags": lambda: "<p>" + "".join(f"<b id={n}>" for n in range(400)) + "<p>x" * 240_000,
    "deep elements": lambda: "<div>" * 100_000,
    "deep JSON": lambda: '<script type="application/ld+json">' + "[" * 1_000_000 + "</script>",
    "wide JSON": lambda: '<script type="application/ld+json">[' + "1," * 15_000_000 + "1]</script>",
    "too many offers": lambda: microdata(limits.OFFERS + 1),
}


def cost(html: str) -> tuple[float, str]:
    empty_caches()  # which hold all of a small page, and so would flatter its second reading
    started = time.process_time()
    record = workbench.extract(f"<h1>Cap</h1>{html}", URL, grain="variant").record
    return time.process_time() - started, record.status_reason or record.status


def cost_and_memory(name: str) -> tuple[float, str, int]:
    return *cost(HOSTILE[name]()), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024


def main() -> None:
    for name in HOSTILE:
        with multiprocessing.get_context("spawn").Pool(1) as fresh:
            seconds, outcome, megabytes = fresh.apply(cost_and_memory, [name])
        print(f"{name:26}{seconds:7.2f} s{megabytes:6} MB  {outcome}")
    for name, page in GROWING.items():
        small, large = (min(cost(page(count))[0] for _ in range(3)) for count in (500, 5000))
        print(f"{name:26}{large:7.2f} s at ten times the size, {large / small:.1f} times the cost")


if __name__ == "__main__":
    main()
