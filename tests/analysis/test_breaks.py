"""Breaks that leave every field filled or take pages out of the count, from HTML through a real ingest."""

import json
import random
from datetime import timedelta

import pytest

from tests.analysis.crawls import week
from workbench import Workspace
from workbench.model.weeks import week_start

pytestmark = pytest.mark.slow

PRODUCTS, BROKEN_WEEK = 20, 7
NOUNS = ["lamp", "chair", "kettle", "rug", "vase"]
SHELL = '<html><head><title>Shop</title><script src="/app.js"></script></head><body><div id="app"></div></body></html>'
WALL = """<html><head><title>Before you continue</title></head><body><h1>Before you continue</h1>
<p>We use cookies to improve the site.</p><form><button>Accept all</button><button>Reject all</button></form>"""
HOME = "<html><head><title>Shop</title></head><body><h1>Welcome</h1><p>Good things for the home, since 1990.</p>"


def product(host, number):
    return {
        "url": f"https://www.{host}/{NOUNS[number % 5]}-{chr(97 + number % 26) * 3}{'x' * (number // 26)}",
        "title": f"Halden {NOUNS[number % 5]} no. {number}",
        "sku": f"HL-{1000 + number}",
        "brand": ["Halden", "Norrby", "Ekdal"][number % 3],
        "price": 12.99 + 7 * number,
        "stock": "OutOfStock" if number % 5 > 2 else "InStock",
        "number": number,
        "host": host,
    }


def html(item):
    offer = {"@type": "Offer", "price": f"{item['price']:.2f}", "priceCurrency": "GBP"}
    if not item["host"].startswith("shown-stock"):
        offer["availability"] = f"https://schema.org/{item['stock']}"
    markup = {"@type": "Product", "name": item["title"], "sku": item["sku"], "brand": item["brand"], "offers": offer}
    block = "" if item.get("bare") else f'<script type="application/ld+json">{json.dumps(markup)}</script>'
    canonical = f'<link rel="canonical" href="{item["canonical"]}">' if "canonical" in item else ""
    former = f"<del>£{item['former']:.2f}</del> " if "former" in item else ""
    stock = f"""<p class="stock">{"Sold out" if item["stock"] == "OutOfStock" else "In stock"}</p>
<form action="/cart"><button>Add to basket</button></form>"""
    return f"""<html><head><title>{item["title"]}</title>{canonical}{block}</head><body><main><h1>{item["title"]}</h1>
<p>{former}<span class="price">{item["price"]:.2f} {item.get("sign", "GBP")}</span></p>
{stock if item["stock"] else ""}</main></body></html>"""


def scaled(factor, **more):
    return lambda item: {"price": item["price"] * factor} | more


def cents_at(url):
    return lambda item: {"price": item["price"] * 100, "url": url(item)}


def same(**values):
    return lambda _: values


def renamed(item):
    return f"https://{item['host']}/p/{7000 + item['number']}"


def shuffled(item):
    return product("", random.Random(1).sample(range(PRODUCTS), PRODUCTS)[item["number"]])


# Each with its metric, its cause's kind and words of the cause.
ALERTS = {
    "consent": (
        lambda item: {"html": WALL, "final_url": f"https://consent.example/?n={item['number']}"},
        ("null_price", "redirected", "redirect to a consent wall"),
    ),
    "home": (
        lambda item: {"html": HOME, "final_url": f"https://{item['host']}/"},
        ("null_price", "redirected", "redirect to the home page"),
    ),
    "wall-in-place": (same(html=WALL), ("null_price", "other_page", "now give a consent wall")),
    "only-final-wall": (
        lambda item: {"html": WALL, "url": f"https://{item['host']}/consent?n={item['number']}"},
        ("missing_products", "other_page", "came a consent wall"),
    ),
    "only-final-home": (
        lambda item: {"html": HOME, "url": f"https://{item['host']}/"},
        ("missing_products", "other_page", "came the home page"),
    ),
    "shell": (same(html=SHELL), ("null_price", "empty_shell", "rendering may help")),
    "shell-at-new-spelling": (
        lambda item: {"html": SHELL, "url": item["url"] + "/"},
        ("null_price", "empty_shell", "JavaScript shells"),
    ),
    "one-price": (same(price=49.99), ("price_change", "same_value", "Every product now has the same price, 49.99 GBP")),
    "sold-out": (same(stock="OutOfStock"), ("availability_change", "same_value", "Every product is now out of stock")),
    "never-sold-out": (same(stock="InStock"), ("availability_change", "same_value", "now in stock")),
    "shown-stock": (same(stock=None), ("availability_change", "fallback_lost", "The availability is gone")),
    "bare-host": (cents_at(lambda item: item["url"].replace("www.", "")), ("price_jump", "price_factor", "by 100, as")),
    "slash": (cents_at(lambda item: item["url"] + "/"), ("price_jump", "price_factor", "by 100, as")),
    "sid": (cents_at(lambda item: item["url"] + "?sid=8f3a"), ("price_jump", "price_factor", "by 100, as")),
    "new-urls": (cents_at(renamed), ("price_jump", "price_factor", "by 100, as from")),
    "canonical": (
        lambda item: cents_at(renamed)(item) | {"canonical": item["url"], "sku": f"N{item['number']}00"},
        ("price_jump", "price_factor", "by 100, as from"),
    ),
    "all-new": (
        lambda item: cents_at(renamed)(item) | {"sku": f"NW-{item['number']}000"},
        ("price_jump", "price_factor", "times higher than"),
    ),
    "club-price": (scaled(0.7, bare=True), ("price_jump", "price_factor", "Prices fell by 30%")),
    "club-price-no-code": (
        scaled(0.7, bare=True, sign="£"),
        ("null_price", "markup_removed", "But they moved: 100% of them did, and typically fell by 30%"),
    ),
    "tax-19": (scaled(1 / 1.19), ("price_jump", "price_factor", "as if 19% tax were left out")),
    "tax-20": (scaled(1 / 1.2), ("price_jump", "price_factor", "as if 20% tax were left out")),
    "rrp-one-price": (same(price=9.99), ("price_change", "same_value", "Every product now has the same price")),
    "many-new": (
        lambda item: cents_at(renamed)(item) | {"sku": f"NW-{item['number']}000"} if item["number"] % 5 > 2 else {},
        ("price_jump", "price_factor", "times higher than"),
    ),
    "swapped-prices": (
        lambda item: {"price": shuffled(item)["price"]},
        ("price_change", "prices_moved", "one that another product had"),
    ),
    "no-cents": (lambda item: {"price": int(item["price"])}, ("price_change", "prices_moved", "lost their cents")),
    "one-title": (same(title="Our shop"), ("title_change", "same_value", "the same title, `Our shop`")),
    "one-brand": (same(brand="Shoply"), ("brand_change", "same_value", "the same brand, `Shoply`")),
    "short-skus": (lambda item: {"sku": item["sku"][3:]}, ("sku_change", "values_changed", "was cut short")),
}
NOTES = {
    "rrp-tax": (scaled(1 / 1.19), "prices", "19% tax"),
    "unmarked-sale": (scaled(0.8), "prices", "fell by 20%"),
    "shrunk": (lambda item: {"skip": item["number"] % 3}, "volume", "Only 7 of the usual 20"),
}
QUIET = {
    "unchanged": same(),
    "sale": lambda item: {"price": item["price"] * 0.7, "former": item["price"]},
    "season": lambda item: {"stock": "OutOfStock"} if item["number"] % 3 == 0 else {},
    "respelt": lambda item: {"url": item["url"].replace("https://www.", "http://") + "/?sid=77"},
    "moved": lambda item: {"url": renamed(item)},
    "price-list": scaled(1.04),
    "new-range": same(),
    "one-jump": lambda item: {"price": item["price"] * 100} if item["number"] == 3 else {},
}
EDITS = QUIET | {name: case[0] for name, case in (ALERTS | NOTES).items()}


def rows(name, number):
    host = f"{name}.example"
    for position in range(PRODUCTS * (2 if name == "new-range" and number >= BROKEN_WEEK else 1)):
        item = product(host, position)
        item |= {"former": item["price"] * 1.3} if name.startswith("rrp") else {}
        item |= {"html": SHELL} if name == "always-shell" else EDITS[name](item) if number == BROKEN_WEEK else {}
        if not item.get("skip"):
            moment = week_start(week(number)) + timedelta(days=1)
            page = {"url": item["url"], "html": item.get("html") or html(item), "fetched_at": moment.isoformat()}
            yield page | {"final_url": item.get("final_url", item["url"])}


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    folder = tmp_path_factory.mktemp("breaks")
    pages = (row for number in range(1, 9) for name in [*EDITS, "always-shell"] for row in rows(name, number))
    (folder / "pages.jsonl").write_text("".join(json.dumps(row) + "\n" for row in pages))
    Workspace(folder).ingest(folder / "pages.jsonl")
    return Workspace(folder)


@pytest.fixture(scope="module")
def reviews(workspace):
    return {number: workspace.review(week(number)) for number in (1, 6, 7, 8)}


def about(review, name):
    host = f"{name}.example"
    findings, notes = ([one for one in told if one.host == host] for told in (review.findings, review.notes))
    return findings, notes, review.hosts.set_index("host")["standing"][host]


@pytest.mark.parametrize("name", ALERTS)
def test_a_break_alerts_in_its_week_with_its_cause_and_recovers(reviews, name):
    metric, kind, said = ALERTS[name][1]
    [finding], _, standing = about(reviews[7], name)
    assert (finding.metric, finding.cause_kind, standing) == (metric, kind, "newly broken")
    assert said in finding.cause
    assert finding.failing
    assert about(reviews[6], name) == ([], [], "steady")
    assert [finding.state for finding in about(reviews[8], name)[0]] == ["recovered"]


@pytest.mark.parametrize("name", NOTES)
def test_what_may_be_the_shops_own_doing_is_a_note_and_not_steady(reviews, name):
    findings, [note], standing = about(reviews[7], name)
    assert (findings, note.kind, standing) == ([], NOTES[name][1], "changed")
    assert NOTES[name][2] in note.text


@pytest.mark.parametrize("name", QUIET)
def test_ordinary_trade_is_quiet(reviews, name):
    assert about(reviews[7], name) == ([], [], "steady")
    assert about(reviews[8], name)[0] == []


def test_one_price_that_jumps_is_a_suspect_and_its_repair_is_none(reviews):
    [suspect] = reviews[7].suspect_prices.to_dict("records")
    assert (suspect["host"], suspect["usual_price"], suspect["price"]) == ("one-jump.example", 33.99, "3399.00")
    assert reviews[8].suspect_prices.empty


@pytest.mark.parametrize("number", [1, 7])
def test_a_host_that_was_always_an_empty_shell_is_said_to_give_no_prices(reviews, number):
    findings, [note], standing = about(reviews[number], "always-shell")
    assert (findings, standing) == ([], "no prices")
    assert "gives no usable price" in note.text and "rendering may help" in note.text
