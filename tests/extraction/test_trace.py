from decimal import Decimal

import pytest

from tests.extraction.pages import extracted, offer, product, written
from tests.extractor_version import sample_pages
from workbench.extraction.pipeline import gather, resolve
from workbench.model.record import used_claim
from workbench.settings import Settings


def fates(page, field):
    return [(claim.source, claim.fate, [each.code for each in claim.warnings]) for claim in page.outcome.trace[field]]


def test_every_source_has_a_claim_and_only_those_tried_first_warn():
    stated = [("json-ld", "Product Name", 0), ("microdata", "Field Cap", 20), ("rdfa", "{{ name }}", 25)]
    page = extracted(*(written(product(name, offers=offer(price)), syntax) for syntax, name, price in stated))

    assert fates(page, "title")[:3] == [
        ("json-ld", "refused", ["placeholder"]),
        ("microdata", "used", []),
        ("rdfa", "refused", ["placeholder"]),
    ]
    assert [each.field for each in page.record.warnings].count("title") == 1
    refused, used, rival = page.outcome.trace["price"]
    assert (refused.fate, used.fate, rival.fate) == ("refused", "used", "unused")
    assert rival.parsed == (Decimal(25), Decimal(25))
    assert rival.conflict in page.record.warnings


def test_markup_of_another_product_is_set_aside():
    page = extracted(product(offers=offer()), written(product("Pine Stool", offers=offer(6)), "microdata"))
    stool = page.outcome.trace["price"][-1]
    assert (stool.source, stool.parsed, stool.why) == ("microdata", None, "it describes something else")


@pytest.mark.parametrize("site", [{}, {"grain": "variant", "currency": "EUR"}])
def test_the_claims_that_are_used_are_the_provenance(site):
    settings = Settings(defaults=site)
    for evidence in (evidence for page in sample_pages() for evidence in gather(page, settings)):
        outcome = resolve(evidence, settings.defaults)
        record = outcome.summary
        used = {field: claim for field, claims in outcome.trace.items() if (claim := used_claim(claims))}
        assert {field: (claim.source, claim.value.pointer) for field, claim in used.items()} == {
            field: (source, record.provenance[field].pointer) for field, source in record.field_sources.items()
        }
