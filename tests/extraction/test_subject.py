import pytest

from tests.extraction.pages import URL, codes, extracted, node, offer, prices, product, record, tags, written

OURS = product("Tarnby No. 4", offers=offer("20"))
FULLER = product("Cap Brush", sku="CB-1", brand="Kestin", description="Stiff.", color="Red", mpn="X", offers=offer("6"))


@pytest.mark.parametrize(
    ("ours", "reason"),
    [
        (OURS | {"url": "http://www.shop.example/p/1/?utm_source=x#top"}, "its URL"),
        (OURS | {"offers": offer("20", url="/p/1")}, "its URL"),
        (OURS | {"@id": f"{URL}#product"}, "its @id"),
        (OURS | {"mainEntityOfPage": URL}, "main entity"),
        (node("ItemPage", mainEntity=OURS), "main entity"),
        (OURS | {"name": "FIELD  cap"}, "is the page's heading"),
        (OURS | {"name": "Tarnby Field Cap, cotton"}, "resembles"),
    ],
)
@pytest.mark.parametrize("order", [1, -1])
def test_identity_beats_order_and_fullness(ours, reason, order, syntax):
    found = extracted(*[FULLER, ours][::order], syntax=syntax)
    reading = found.evidence.reading(syntax)
    assert (found.record.price, found.record.sku) == ("20.00", None)
    assert reason in reading.reason
    assert [candidate.chosen for candidate in reading.candidates] == [True, False]


def test_an_identifier_in_the_url_decides():
    assert record(FULLER, OURS | {"sku": "88231"}, url="https://shop.example/item?id=88231").price == "20.00"


def test_a_query_can_name_another_page():
    pages = [each | {"url": f"/index.php?product_id={number}"} for number, each in enumerate([FULLER, OURS])]
    assert record(*pages, url="https://shop.example/index.php?product_id=1").price == "20.00"


def test_without_identity_only_the_clearly_fullest_wins(syntax):
    assert record(OURS, FULLER, syntax=syntax, heading="Shop").title == "Cap Brush"
    tie = record(OURS, product("Cap Brush", sku="CB-1", offers=offer("6")), syntax=syntax, heading="Shop")
    assert (tie.status, tie.price, tie.null_reason) == ("ambiguous", None, "ambiguous_subject")


@pytest.mark.parametrize("link", ["isRelatedTo", "isSimilarTo", "isAccessoryOrSparePartFor"])
def test_a_recommendation_is_never_the_subject(link, syntax):
    assert prices(record(OURS | {link: FULLER}, syntax=syntax)) == (2000, 2000)


@pytest.mark.parametrize(
    "blocks",
    [
        [node("ItemList", itemListElement=[FULLER, OURS])],
        [node("ItemList", itemListElement=node("ListItem", item=FULLER))],
        [
            node(
                "CollectionPage",
                mainEntity=node("ItemList", itemListElement=[FULLER | {"url": URL}, OURS | {"url": URL}]),
            )
        ],
        [FULLER | {"url": "/p/2"}, OURS | {"url": "/p/3"}],
        [FULLER | {"url": "/p/2"}],
    ],
)
def test_a_listing_has_no_subject(blocks, syntax):
    found = extracted(*blocks, syntax=syntax, heading="Headwear")
    assert (found.record.status, found.record.price, found.outcome.facts.page_kind) == ("no_product", None, "listing")


def test_a_review_plug_in_adds_to_the_product(syntax):
    stars = product(aggregateRating=node("AggregateRating", ratingValue="4.5", reviewCount="1,204"))
    found = record(stars | {"url": URL}, product(offers=offer()), syntax=syntax)
    assert (found.price, found.rating, found.rating_count) == ("20.00", 4.5, 1204)


def test_two_descriptions_with_two_prices_conflict():
    found = record(product(offers=offer("20")), product(offers=offer("30")))
    assert prices(found) == (2000, 2000)
    assert "source_conflict" in codes(found)


@pytest.mark.parametrize(("ours", "theirs"), [("json-ld", "microdata"), ("microdata", "json-ld")])
def test_another_syntax_about_another_product_fills_nothing(ours, theirs):
    found = record(written(product(), ours), written(FULLER, theirs))
    assert (found.title, found.price, found.sku) == ("Field Cap", None, None)


def test_opengraph_alone_does_not_make_an_article_a_product():
    assert record(tags(og__type="article", og__title="Ten caps")).status == "no_product"


def test_a_book_on_sale_counts_where_there_is_no_product():
    assert record(node("Book", name="Field Cap", isbn="0-306-40615-2", offers=offer())).gtin == "9780306406157"


@pytest.mark.parametrize("kind", ["Car", "product", "IndividualProduct"])
def test_subtypes_are_products(kind, syntax):
    assert record(node(kind, name="Field Cap", offers=offer()), syntax=syntax).price == "20.00"


def test_the_shops_own_rating_is_no_product(syntax):
    stars = product("Larkfield Goods", aggregateRating=node("AggregateRating", ratingValue="4.8"))
    found = extracted("<title>About us | Larkfield Goods</title>", stars, syntax=syntax, heading="About us")
    assert (found.record.status, found.outcome.facts.page_kind) == ("no_product", "other")


def test_an_event_is_a_product_only_where_the_page_sells_its_tickets():
    fair = node("Event", name="Field Cap", offers=offer())
    sold = record(fair, body='<p class="price">20,00 €</p><button>Add to cart</button>')
    assert (sold.entity_type, sold.currency, record(fair).status) == ("Event", "EUR", "no_product")
