import pytest

from tests.extraction.pages import codes, extracted, node, offer, prices, product, record, spec, tags

SCHEMA = "https://schema.org/"
PER_KILO = node("QuantitativeValue", value="1", unitCode="KGM")
ONE_PIECE = node("QuantitativeValue", value="1", unitCode="C62")


def specified(*specifications, price=None):
    return offer(price, "EUR" if price else None, priceSpecification=list(specifications))


def aggregate(**more):
    return node("AggregateOffer", priceCurrency="EUR", **more)


SHAPES = {
    "list": ([offer("30.00"), offer("20.00")], (2000, 3000)),
    "aggregate": (aggregate(lowPrice="20", highPrice="30"), (2000, 3000)),
    "aggregate with a price": (aggregate(price="20"), (2000, 2000)),
    "aggregate in a list": ([aggregate(offers=[offer("20", None), offer("30", None)])], (2000, 3000)),
    "aggregate in an aggregate": (aggregate(offers=aggregate(offers=[offer("20"), offer("30")])), (2000, 3000)),
    "aggregate with some of its offers": (
        aggregate(lowPrice="15", highPrice="30", offerCount="9", offers=offer()),
        (1500, 3000),
    ),
    "aggregate with one uncounted offer": (aggregate(lowPrice="15", highPrice="30", offers=offer()), (1500, 3000)),
    "range on the offer": (offer(None, minPrice="20", maxPrice="30"), (2000, 3000)),
    "pack with a comparison unit": (
        specified(spec("20", referenceQuantity=PER_KILO | {"valueReference": ONE_PIECE})),
        (2000, 2000),
    ),
    "aggregate that starts at zero": (
        aggregate(lowPrice="0", highPrice="30", offers=[offer("20"), offer("30")]),
        (2000, 3000),
    ),
    "aggregate that starts at a used one": (
        aggregate(lowPrice="5", offerCount="9", offers=[offer("5", itemCondition=f"{SCHEMA}UsedCondition"), offer()]),
        (2000, 2000),
    ),
    "only used": (offer(itemCondition=f"{SCHEMA}UsedCondition"), (2000, 2000)),
    "refurbished beside new": ([offer("9", itemCondition="RefurbishedCondition"), offer()], (2000, 2000)),
    "zero beside a price": ([offer("0"), offer()], (2000, 2000)),
    "member offer": ([offer("9", validForMemberTier=node("MemberProgramTier", name="Gold")), offer()], (2000, 2000)),
    "bulk offer": ([offer("9", eligibleQuantity=node("QuantitativeValue", minValue="10")), offer()], (2000, 2000)),
    "lease": ([node("OfferForLease", price="9", priceCurrency="EUR"), offer()], (2000, 2000)),
    "ended sale": ([offer("9", priceValidUntil="2026-01-01"), offer()], (2000, 2000)),
    "coming sale": ([offer("9", validFrom="2026-12-01"), offer()], (2000, 2000)),
    "strikethrough": (specified(spec("30", priceType=f"{SCHEMA}StrikethroughPrice"), spec("20")), (2000, 2000)),
    "sale beside regular": (specified(spec("30"), spec("20", priceType=f"{SCHEMA}SalePrice")), (2000, 2000)),
    "ended sale specification": (
        specified(spec("9", priceType="SalePrice", validThrough="2026-01-01"), spec("20")),
        (2000, 2000),
    ),
    "list price repeated as the price": (
        specified(spec("30", priceType="ListPrice"), spec("20"), price="30"),
        (2000, 2000),
    ),
    "only a list price beside the price": (specified(spec("20", priceType="ListPrice"), price="20"), (2000, 2000)),
    "per kilo first": (specified(spec("80", referenceQuantity=PER_KILO), spec("20")), (2000, 2000)),
    "per piece": (specified(spec("20", referenceQuantity=ONE_PIECE)), (2000, 2000)),
    "instalment": (specified(spec("2", priceComponentType=f"{SCHEMA}Installment"), spec("20")), (2000, 2000)),
    "subscription": (specified(spec("2", billingDuration="12"), spec("20")), (2000, 2000)),
    "delivery": (
        specified(node("DeliveryChargeSpecification", price="4", priceCurrency="EUR"), spec("20")),
        (2000, 2000),
    ),
    "net and gross": (
        specified(spec("16.81", valueAddedTaxIncluded=False), spec("20", valueAddedTaxIncluded=True)),
        (2000, 2000),
    ),
    "zero with a specification": (specified(spec("20"), price="0"), (2000, 2000)),
    "currencies in specifications": (specified(spec("20"), spec("3000", "JPY")), (2000, 2000)),
    "currency from a sibling": ([offer("20", None), offer("30")], (2000, 3000)),
    "range as text": (offer("20.00 - 30.00"), (2000, 3000)),
    "code in the amount": (offer("20,00 EUR", None), (2000, 2000)),
    "lower-case code": (offer("20", " eur "), (2000, 2000)),
    "monetary amount": (offer(node("MonetaryAmount", value="20")), (2000, 2000)),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_offer_shapes(shape, syntax):
    offers, expected = SHAPES[shape]
    found = record(product(offers=offers), syntax=syntax)
    assert (prices(found), found.currency, found.field_sources["price"]) == (expected, "EUR", syntax)


@pytest.mark.parametrize("shape", SHAPES)
def test_offer_shapes_under_a_variant(shape):
    offers, expected = SHAPES[shape]
    assert prices(record(node("ProductGroup", name="Field Cap", hasVariant=product(offers=offers)))) == expected


@pytest.mark.parametrize(
    ("offers", "reason"),
    [
        (specified(spec("80", referenceQuantity=PER_KILO)), "restricted_price"),
        (specified(spec("9", validForMemberTier=node("MemberProgramTier", name="Gold"))), "restricted_price"),
        (specified(spec("30", priceType="ListPrice")), "restricted_price"),
        (offer("-5"), "non_positive_price"),
        (offer("Call us"), "invalid_price"),
        (offer("2 for 18"), "invalid_price"),
        (offer("1e999999"), "invalid_price"),
        (offer("0.004"), "invalid_price"),
        (offer("{{ price }}"), "placeholder"),
        (offer("9999999.99"), "placeholder"),
        (aggregate(lowPrice="30", highPrice="20"), "invalid_price"),
        (offer(None), "not_stated"),
        (offer("20", "€"), "unknown_currency"),
        ([offer("20", None), offer(None, "EUR"), offer(None, "USD")], "missing_currency"),
    ],
)
def test_a_null_price_says_why(offers, reason, syntax):
    found = record(product(offers=offers), syntax=syntax)
    assert (found.price_minor, found.null_reason) == (None, reason)


@pytest.mark.parametrize(
    ("price", "currency", "options", "minor"),
    [
        ("12.500", "EUR", {"body": '<p class="price">12.500,00 €</p>'}, 1250000),
        ("12.500", "EUR", {"body": '<p class="price">12,50 €</p>'}, 1250),
        ("24.917", "EUR", {"body": '<p class="price">24,92 €</p>'}, 2492),
        ("12.500", "EUR", {"body": tags(product__price__amount="12500", product__price__currency="EUR")}, 1250000),
        ("12.500", "EUR", {"decimal_mark": ","}, 1250000),
        ("12.500", "EUR", {"decimal_mark": "."}, 1250),
        ("12.500", "KWD", {}, 12500),
        ("12.500", "CLP", {}, 12500),
        ("1,299", "USD", {}, 129900),
        ("0.500", "EUR", {}, 50),
        ("1299.000", "EUR", {}, 129900),
        ("1,23,456.50", "INR", {}, 12345650),
        ("1'299.50", "CHF", {}, 129950),
        ("١٢٫٥٠", "SAR", {}, 1250),
        ("1 299,-", "NOK", {}, 129900),
        ("Rs.450", "INR", {}, 45000),
        ("1.2e3", "EUR", {}, 120000),
        ("20", "BGN", {}, 2000),
        ("12.500", "EUR", {}, None),
        ("24.917", "EUR", {}, None),
    ],
)
def test_separators(price, currency, options, minor):
    found = record(product(offers=offer(price, currency)), **options)
    assert found.price_minor == minor
    assert ("ambiguous_number" in codes(found)) == (found.status == "quarantined") == (minor is None)


def test_former_price_and_tax_are_kept(syntax):
    offers = specified(spec("30", priceType="StrikethroughPrice"), spec("20", valueAddedTaxIncluded=True))
    found = record(product(offers=offers), syntax=syntax)
    assert (found.list_price_minor, found.tax_included, found.offer_count) == (3000, True, 1)


def test_stock_is_the_best_among_new_offers(syntax):
    offers = [
        offer(availability=f"{SCHEMA}OutOfStock"),
        offer(availability=f"{SCHEMA}PreOrder"),
        offer(availability=f"{SCHEMA}InStock", itemCondition=f"{SCHEMA}UsedCondition"),
    ]
    assert record(product(offers=offers), syntax=syntax).availability == "preorder"


def test_an_offer_can_point_at_its_product(syntax):
    found = record(offer(itemOffered=product(sku="FC-1")), syntax=syntax)
    assert (found.title, found.sku, found.price) == ("Field Cap", "FC-1", "20.00")


def test_an_offer_beside_the_only_product_is_its_own(syntax):
    assert record(product(), offer(), syntax=syntax).price == "20.00"
    assert record(product(), product("Cap Brush"), offer(), syntax=syntax).price is None


def test_the_displayed_currency_is_chosen_among_several():
    found = record(product(offers=[offer("20"), offer("17", "GBP")]), body='<p class="price">£17.00</p>')
    assert (found.price, found.currency) == ("17.00", "GBP")


@pytest.mark.parametrize(("ends", "minor"), [("2026-01-01", 3000), ("2026-12-01", 2000)])
def test_an_opengraph_sale_counts_while_it_lasts(ends, minor):
    sale = tags(product__sale_price__amount="20", product__sale_price_dates__end=ends)
    found = record(tags(product__price__amount="30", product__price__currency="EUR"), sale)
    assert prices(found) == (minor, minor)


@pytest.mark.parametrize(
    "shown",
    ["<del>30,00</del> 20,50 €", "20<sup>50</sup> €", "<b>20</b>,<small>50</small>", "20<span>€</span><sup>50</sup>"],
)
def test_a_price_read_from_text_is_the_current_one(shown):
    item = f"""<div itemscope itemtype="{SCHEMA}Product"><meta itemprop="name" content="Field Cap">
        <p itemprop="offers" itemscope itemtype="{SCHEMA}Offer"><meta itemprop="priceCurrency" content="EUR">
        <s itemprop="price">35</s><span itemprop="price">{shown}</span></p></div>"""
    assert extracted(item).record.price == "20.50"
