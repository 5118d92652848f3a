import json
import re

import extruct
import pytest

import workbench
from tests.exploration.shop import page, product
from workbench.settings import Settings

SECRET = re.compile(r"Kim|kim@|7946|hunter2|Lovely")


def script(*items):
    return f'<script type="application/ld+json">{json.dumps(items)}</script>'


PEOPLE = {
    "json-ld": script({"telephone": 442079460000}, product(2, "5", review={"author": "Kim"}, url="/?password=hunter2")),
    "microdata": """<div itemscope><div itemprop="about" itemscope itemtype="https://schema.org/Person">
        <b itemprop="name">Kim</b></div><p itemprop="review" itemscope><i itemprop="description">Lovely</i></p>
        <p itemprop="additionalProperty" itemscope>
        <i itemprop="name">Sold by</i><i itemprop="value">Kim</i></p></div>""",
    "rdfa": """<div vocab="https://schema.org/" typeof="Thing"><div property="review" typeof="Review">
        <i property="description">Lovely</i><p property="author" typeof="Thing"><i property="name">Kim</i></p></div>
        <i property="dc:creator">Kim</i></div>""",
    "opengraph": """<meta property="og:email" content="kim@shop.example"><meta property="article:author" content="Kim">
        <meta property="og:phone_number" content="020 7946 0000"><meta property="profile:first_name" content="Kim">""",
    "microformat": """<p class="vcard"><i class="fn">Kim</i></p><p class="h-review"><i class="p-name">Lovely</i></p>
        <div class="h-entry"><i class="p-name">Mug</i><i class="p-author">Kim</i>
        <p class="e-content">Lovely</p></div>""",
    "dublincore": '<meta name="DC.creator" content="Kim"><meta name="DC.rights" content="Ask kim@shop.example">',
}


def extracted(extra, **options):
    html = page(1, "5,00 €", product(1, "5.00"), extra)
    one = workbench.extract(html.replace("</head>", f"{extra}</head>") if "<meta" in extra else html, **options)
    return one, extruct.extract(one.html, base_url=one.evidence.served_url, errors="ignore")


@pytest.mark.parametrize("syntax", PEOPLE)
def test_every_syntax_is_masked(syntax):
    one, raw = extracted(PEOPLE[syntax])
    assert SECRET.search(str(raw[syntax]))
    assert "[masked]" in str(one.masked(raw)[syntax])
    assert not SECRET.search(str(one.masked(raw)) + one.beside(raw))


def test_what_is_not_personal_keeps_extructs_own_shape():
    extra = """<meta property="og:title" content="Mug"><meta name="DC.title" content="Mug"><p class="h-product">Mug</p>
        <p itemscope itemtype="https://schema.org/Brand" itemid="/acme"><i itemprop="type name">Acme</i></p>"""
    one, raw = extracted(extra)
    assert all(raw.values()) and len(raw) == 6
    assert one.masked(raw) == json.loads(json.dumps(raw))


def test_a_site_that_keeps_personal_data_shows_it():
    one, raw = extracted(
        PEOPLE["microformat"], settings=Settings.checked({"defaults": {"keep_personal_data": True}}, "")
    )
    assert "Kim" in one.beside(raw)


def test_a_broken_block_hides_neither_itself_nor_the_good_ones():
    one, raw = extracted('<script type="application/ld+json">{"a": <b>}</script>')
    shown = one.beside(raw)
    assert "json-ld" not in raw
    assert all(said in shown.striptags() for said in ("extruct gives up", '"sku": "M-1"', "Expecting value", "taken"))
    assert "&lt;b&gt;" in shown


@pytest.mark.parametrize(
    ("extra", "said"),
    [
        ('<div itemprop="about" itemscope>' * 60, "too deep"),
        ("".join(f'<p id="i{n}" itemprop="about" itemscope itemref="i{n + 1}"></p>' for n in range(200)), "too deep"),
        (
            script({"@type": "WebPage", "isAccessibleForFree": False}),
            "gated",
        ),
    ],
    ids=["nested", "chained", "gated"],
)
def test_what_extruct_must_not_see_is_kept_from_it(extra, said):
    one, raw = extracted(extra)
    assert not any(raw.get(syntax) for syntax in ("json-ld", "microdata"))
    assert said in one.beside(raw)


def test_an_xml_declaration_does_not_stop_extruct():
    one = workbench.extract('<?xml version="1.0" encoding="utf-8"?>' + page(1, "5 €", product(1, "5")))
    assert extruct.extract(one.html)["json-ld"][0]["sku"] == "M-1"


FLATTENED = {
    "rdfa": """<div vocab="https://schema.org/" typeof="Offer"><i property="sku">Open</i>
        <div property="seller" typeof="Organization"><div property="location" typeof="Place">
        <p property="address" typeof="PostalAddress"><i property="streetAddress">Kim Lane</i></p></div></div></div>""",
    "json-ld": script(
        {"@id": "#street", "@type": "PostalAddress", "streetAddress": "Kim Lane", "about": {"@id": "#place"}},
        {"@id": "#place", "@type": "Place", "address": {"@id": "#street"}},
        {"@id": "#seller", "location": {"@id": "#place"}, "logo": {"@id": "#logo"}, "makesOffer": {"@id": "#offer"}},
        {"@id": "#offer", "@type": "Offer", "sku": "Open", "seller": {"@id": "#seller"}},
        {"@id": "#logo", "caption": "Shared"},
        {"@type": "WebPage", "image": {"@id": "#logo"}},
    ),
}


@pytest.mark.parametrize("syntax", FLATTENED)
def test_what_only_a_seller_leads_to_is_masked_at_any_distance(syntax):
    one, raw = extracted(FLATTENED[syntax])
    assert "Kim Lane" in str(raw[syntax])
    shown = str(one.masked(raw)[syntax])
    assert "Kim" not in shown and "Open" in shown
    assert ("Shared" in shown) == (syntax == "json-ld")
    assert "Kim" not in str(one.evidence.blocks)
