import msgspec
import pytest

from tests.extraction.pages import URL, extracted, node, offer, product

KIM = node("Person", name="Kim Vale")
PERSONAL = {
    "review": [product(review=node("Review", author="Kim Vale", reviewBody="Kim Vale likes it"))],
    "review beside the product": [node("Review", author=KIM, itemReviewed={"@id": "#p"}), product() | {"@id": "#p"}],
    "seller": [product(offers=offer(seller=node("Organization", name="Kim Vale Caps")))],
    "seller by reference": [
        product(offers=offer(seller={"@id": "#s"})),
        node("Organization", name="Kim Vale") | {"@id": "#s"},
    ],
    "name in an id": [
        product(author={"@id": "/people/kim-vale"}),
        KIM | {"@id": "https://shop.example/people/kim-vale"},
    ],
    "person described twice": [product(), KIM | {"@id": "#k"}, {"@id": "#k", "alternateName": "Kim V."}],
    "person as the brand": [product(brand=KIM)],
    "contact": [product(), node("Store", email="kim@shop.example", contactPoint=node("ContactPoint", name="Kim Vale"))],
    "address in a text": [product(description="Write to kim@shop.example")],
}


def everything(extraction):
    return msgspec.json.encode([extraction.evidence, extraction.outcome]).decode().lower()


@pytest.mark.parametrize("case", PERSONAL)
def test_people_are_masked_unless_a_site_asks_for_them(case, syntax):
    masked = extracted(*PERSONAL[case], syntax=syntax)
    assert "kim" not in everything(masked)
    assert (masked.record.title, masked.record.field_sources["title"], masked.record.warnings) == (
        "Field Cap",
        syntax,
        [],
    )
    assert "kim" in everything(extracted(*PERSONAL[case], syntax=syntax, keep_personal_data=True))


def test_people_are_masked_in_other_entities(syntax):
    event = node("Event", name="Fair", performer=["Kim Vale", KIM], organizer=node("Organization", name="Corn Club"))
    found = extracted(event, syntax=syntax, entity="Event")
    assert "kim" not in everything(found)
    assert found.record.properties["organizer"]["name"] == "Corn Club"


def test_a_seller_that_is_also_the_brand_stays_the_brand():
    shop = node("Organization", name="Tarnby") | {"@id": "#shop"}
    assert (
        extracted(product(brand={"@id": "#shop"}, offers=offer(seller={"@id": "#shop"})), shop).record.brand == "Tarnby"
    )


def test_a_review_inside_a_description_is_left_out():
    item = """<div itemscope itemtype="https://schema.org/Product"><div itemprop="category">Caps
        <p itemscope itemtype="https://schema.org/Review"><b itemprop="author">Kim Vale</b></p></div></div>"""
    assert "kim" not in everything(extracted(item))


@pytest.mark.parametrize(
    "gate",
    [
        node("WebPage", isAccessibleForFree=False),
        node("WebPage", url=URL, isAccessibleForFree="False"),
        node("NewsArticle", hasPart=node("WebPageElement", isAccessibleForFree="https://schema.org/False")),
    ],
)
def test_a_gated_page_keeps_no_content(gate, syntax):
    found = extracted(gate, product(offers=offer()), syntax=syntax, body='<p class="price">20.00 EUR</p>')
    assert found.record.status == "gated"
    assert "field cap" not in everything(found)
    assert "20.00" not in everything(found)


@pytest.mark.parametrize(
    "other", [node("Event", isAccessibleForFree=False), node("Article", url="/other", isAccessibleForFree=False)]
)
def test_an_entry_fee_or_another_pages_gate_is_no_gate(other, syntax):
    assert extracted(other, product(offers=offer()), syntax=syntax).record.status == "ok"
