"""Seeded property tests, which double as the fuzzer: set WORKBENCH_FUZZ to a number of examples for a long run."""

import os
from decimal import Decimal

import msgspec
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.extraction.pages import SYNTAXES, URL, extracted, node, offer, product, record, spec
from workbench.extraction.pipeline import reread, resolve

fuzzing = settings(max_examples=int(os.environ.get("WORKBENCH_FUZZ", 150)))

NUMBER_STYLES = [
    lambda amount: f"{amount}",
    lambda amount: float(amount),
    lambda amount: f"{amount}".replace(".", ","),
    lambda amount: f"{amount:,}",
    lambda amount: f"{amount:,}".translate(str.maketrans(",.", ".,")),
    lambda amount: f"{amount:,}".translate(str.maketrans(",.", "\xa0,")),
    lambda amount: f"€{amount:,}".replace(",", "'"),
    lambda amount: f"{amount}00",
]
OFFER_NESTINGS = [
    lambda amounts: [offer(amount) for amount in amounts],
    lambda amounts: [[offer(amount)] for amount in amounts],
    lambda amounts: [offer(None, None, priceSpecification=spec(amount)) for amount in amounts],
    lambda amounts: node("AggregateOffer", priceCurrency="EUR", offers=[offer(amount, None) for amount in amounts]),
]
PRODUCT_NESTINGS = [
    lambda item: [item],
    lambda item: [node("ItemPage", mainEntity=item)],
    lambda item: [item | {"brand": {"@id": "#brand"}}, node("Brand", name=item["brand"]) | {"@id": f"{URL}#brand"}],
    lambda item: [{"@type": "Product", "@id": "#p", key: value} for key, value in item.items() if key != "@type"],
]


def shuffled(data, random):
    if isinstance(data, dict):
        return dict(shuffled(list(data.items()), random))
    if isinstance(data, tuple):
        return data[0], shuffled(data[1], random)
    return random.sample([shuffled(part, random) for part in data], len(data)) if isinstance(data, list) else data


@given(
    cents=st.lists(st.integers(1, 9_999_999), min_size=1, max_size=4),
    syntax=st.sampled_from(SYNTAXES),
    style=st.sampled_from(NUMBER_STYLES),
    offers=st.sampled_from(OFFER_NESTINGS),
    nesting=st.sampled_from(PRODUCT_NESTINGS),
    random=st.randoms(use_true_random=False),
)
def test_one_product_gives_one_record_however_it_is_written(cents, syntax, style, offers, nesting, random):
    item = product(
        sku="FC-1", brand="Pell & Dorran", offers=offers([style(Decimal(each).scaleb(-2)) for each in cents])
    )
    blocks = [*nesting(item), product("Boot Brush", url="/p/2", offers=offer("6"))]
    found = record(*shuffled(blocks, random), syntax=syntax)
    assert (found.title, found.sku, found.brand, found.currency) == ("Field Cap", "FC-1", "Pell & Dorran", "EUR")
    assert (found.price_minor, found.price_high_minor, found.offer_count) == (min(cents), max(cents), len(cents))
    assert (found.status, found.warnings) == ("ok", [])


KEYS = """
    @id @type @graph @value @list @context @reverse @language @repeated 0 en name url sku gtin13 brand image offers
    price lowPrice highPrice priceCurrency priceSpecification availability hasVariant isVariantOf
    inProductGroupWithID itemOffered aggregateRating ratingValue bestRating reviewCount offerCount mainEntity seller
    validFrom priceValidUntil startDate variesBy referenceQuantity eligibleQuantity minValue additionalProperty
    value description productID priceComponent
""".split()  # noqa: SIM905
WORDS = [
    *(
        "Product",
        "ProductGroup",
        "Offer",
        "AggregateOffer",
        "Event",
        "Person",
        "#a",
        "#b",
        URL,
        f"{URL}?variant=1",
        "http://[x",
    ),
    *(
        "EUR",
        "JPY",
        "12.500",
        "1e99",
        "9" * 40,
        "²",
        "٣",
        "-0",
        "0001-01-01",
        "9999-12-31T23:59:59-23:00",
        "\ud800",
        "/\ud800?\ud800=1",
        "\x00",
    ),
]
scalars = (
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False)
    | st.sampled_from(WORDS)
    | st.text(max_size=6)
)
values = st.recursive(
    scalars,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=5),
    max_leaves=12,
)


def objects_in(data):
    parts = data.values() if isinstance(data, dict) else data if isinstance(data, list) else []
    return [data] * isinstance(data, dict) + [found for part in parts for found in objects_in(part)]


def assert_sound(extraction):
    msgspec.json.encode([extraction.evidence, extraction.outcome])
    for found in extraction.records:
        assert (found.price_minor is None) == (found.null_reason is not None)
        assert found.price_minor is None or 0 <= found.price_minor <= found.price_high_minor < 2**63
    assert (
        resolve(reread(extraction.evidence, extraction.site), extraction.site).summary.price == extraction.record.price
    )


@fuzzing
@given(
    changes=st.lists(st.tuples(st.integers(0, 7), st.sampled_from(KEYS), values), min_size=1, max_size=4),
    entity=st.sampled_from(["Product", "Event"]),
    syntax=st.sampled_from(SYNTAXES),
)
def test_no_value_in_any_position_raises(changes, entity, syntax):
    variants = [product(sku="A", offers=offer(priceSpecification=spec("20"))), product(sku="B", offers=offer("30"))]
    rating = node("AggregateRating", ratingValue="4")
    data = node(entity, name="Field Cap", hasVariant=variants, aggregateRating=rating, offers=offer()) | {"@id": "#a"}
    places = objects_in(data)
    for place, key, value in changes:
        places[place][key] = value
    assert_sound(extracted(data, syntax=syntax, entity=entity, grain="variant"))


ATTRIBUTES = [
    *(
        "itemscope",
        'itemtype="https://schema.org/Product"',
        'itemtype="https://schema.org/Offer"',
        'itemref="a b"',
        'id="a"',
        'id="b"',
    ),
    *(
        'itemprop="offers brand"',
        'itemprop="price"',
        'itemprop="name"',
        'itemid="#a"',
        'content="5"',
        'href="http://[x"',
        "itemprop",
    ),
    *(
        'vocab="https://schema.org/"',
        'typeof="Product"',
        "typeof",
        'rel="offers brand"',
        'property="price"',
        'about="#a"',
        'resource="#a"',
    ),
    *('property="offers"', 'property="og:price:amount"', 'class="price"', "hidden"),
]
tags = st.builds(
    lambda tag, attributes: f"<{tag} {' '.join(attributes)}>",
    st.sampled_from(["div", "a", "meta", "del", "h1", "table", "template", "button", "sup"]),
    st.lists(st.sampled_from(ATTRIBUTES), max_size=4),
)


@fuzzing
@given(st.lists(tags | st.sampled_from(["</div>", "</a>", "12", "50", "€", "EUR", "Field Cap"]), max_size=25))
def test_no_tangle_of_attributes_raises(pieces):
    assert_sound(extracted("".join(pieces), grain="variant"))
