import pytest

import workbench
from tests.extraction.pages import FETCHED_AT, URL, offer, product, record, written
from workbench.errors import OverLimit
from workbench.extraction.document import parse_document
from workbench.extraction.pipeline import gather
from workbench.model import limits
from workbench.model.page import Page
from workbench.settings import Settings

PRODUCT = '<div itemscope itemtype="https://schema.org/Product"'


def script(text):
    return f'<script type="application/ld+json">{text}</script>'


PAST_A_LIMIT = {
    "bytes": lambda: "x" * (limits.PAGE_BYTES + 1),
    "tags": lambda: "<p>" * limits.UNCOUNTED_BYTES,
    "NUL characters": lambda: "<p>" + "\0" * limits.UNCOUNTED_BYTES,
    "JSON values": lambda: script("[" + "1," * (limits.JSON_VALUES + 1) + "1]"),
    "elements": lambda: "<p>" * (limits.ELEMENTS + 1),
    "levels of nested elements": lambda: "<div>" * 600,
    "levels of nested markup": lambda: script("[" * 100_000 + "]" * 100_000),
    "nested markup": lambda: f'{PRODUCT} itemprop="a">' * 200,
    "nodes of markup": lambda: script("[" + ",".join(['{"name": 1}'] * (limits.MARKUP_NODES + 1)) + "]"),
    "offers": lambda: written(product(offers=[offer()] * (limits.OFFERS + 1))),
    "values reached by reference": lambda: (
        f'{PRODUCT} itemref="a"></div>' * 800 + '<p id="a">' + '<b itemprop="a"></b>' * 800
    ),
    "characters in the text of properties": lambda: f"{PRODUCT}>" + '<div itemprop="a">' * 400 + "x" * 100_000,
}


@pytest.mark.parametrize("limit", PAST_A_LIMIT)
def test_a_page_past_a_limit_fails_with_the_reason(limit):
    found = workbench.extract(PAST_A_LIMIT[limit](), URL).record
    assert (found.status, found.null_reason) == ("failed", "failed")
    assert found.status_reason.startswith("over the limit of") and found.status_reason.endswith(limit)


def test_references_that_double_at_each_level_are_cut_off():
    levels = [
        {
            "@id": f"#{side}{level}",
            "@type": "AggregateOffer",
            "offers": [{"@id": f"#{each}{level + 1}"} for each in "ab"],
        }
        for level in range(40)
        for side in "ab"
    ]
    assert record(product(offers={"@id": "#a0"}), levels).status_reason.endswith("offers")


def test_a_product_is_found_deep_down_and_after_the_end_of_the_page():
    item = written(product(offers=offer()), "microdata")
    assert workbench.extract("<div>" * 450 + item, URL).record.price == "20.00"
    assert workbench.extract("<html><body></body></html>" + item, URL).record.price == "20.00"


@pytest.mark.parametrize(
    ("page", "reason"),
    [
        (Page(b"<h1>Cap</h1>", FETCHED_AT, URL, status=403), "HTTP 403"),
        (Page(b" ", FETCHED_AT, URL), "the page is empty"),
        (Page(b"<h1>", FETCHED_AT, URL, failure="cut short"), "cut short"),
    ],
)
def test_a_failed_fetch_is_no_missing_price(page, reason):
    assert [evidence.failure for evidence in gather(page, Settings())] == [reason]


def test_variants_that_each_repeat_a_huge_value_are_past_a_limit():
    offers = [offer(sku=str(number)) for number in range(200)]
    found = record(product(category="x" * 1_000_000, offers=offers), grain="variant")
    assert (found.status, found.status_reason.endswith("records of variants")) == ("failed", True)


def test_a_block_may_start_with_any_amount_of_white_space():
    assert record(written(product(offers=offer())).replace(">{", ">" + " " * 1_000_000 + "{")).price == "20.00"


@pytest.mark.parametrize("before", [0, 1, 123, 246, 247, 248, 249])
def test_the_limit_on_depth_is_exact_wherever_the_deep_part_starts(before):
    def failure(levels):  # `html` and `body` are two of them
        return workbench.extract("<br>" * before + "<div>" * (levels - 2), URL).evidence.failure

    assert failure(limits.HTML_DEPTH) is None
    assert failure(limits.HTML_DEPTH + 1).endswith("levels of nested elements")


@pytest.mark.parametrize(
    "page", ["<template>" + "<div>" * 600, '<div><template shadowrootmode="open">' * 600], ids=["inert", "shadow roots"]
)
def test_the_limit_on_depth_holds_inside_templates(page):
    assert workbench.extract(page, URL).evidence.failure.endswith("levels of nested elements")


def test_the_limit_on_elements_is_exact():
    page = "<br>" * (limits.ELEMENTS - 3)  # with `html`, `head` and `body`
    assert len(parse_document(page, URL).tree.select("*")) == limits.ELEMENTS
    with pytest.raises(OverLimit, match="elements"):
        parse_document(page + "<br>", URL)
