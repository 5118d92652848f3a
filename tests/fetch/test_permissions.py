import pytest

from workbench.fetch.network import PRODUCT_TOKEN
from workbench.fetch.permissions import parse_robots


def parsed(text):
    return parse_robots(text.replace(" | ", "\r\n").replace("UA", "User-agent"))


@pytest.mark.parametrize(
    ("text", "is_allowed"),
    [
        ("UA: markup-workbench | Content-Signal: search=yes | UA: otherbot | Disallow: /p/", False),
        ("UA: * | Crawl-delay: 1 | UA: otherbot | Disallow: /p/", False),
        ("UA: * | Disallow: | UA: otherbot | Disallow: /p/", True),
        ("UA: * | Allow: /a | Crawl-delay: 1 | UA: otherbot | Disallow: /p/", True),
        ("UA: mark | Allow: / | UA: * | Disallow: /", False),
        ("UA: markup-workbench-images | Allow: / | UA: * | Disallow: /", False),
        ("UA: otherbot # not markup-workbench | Disallow: /", True),
        ("UA: markup-workbench/0.1.0 | Disallow: /", False),
        ("UA: markup-workbench/0.1.0 (+data@example.org) | Disallow: /", False),
        ("UA: markup-workbench | Disallow: /a | UA: * | Allow: / | UA: Markup-Workbench | Disallow: /p", False),
        ("UA: * | Disallow: / | UA: markup-workbench", True),
        ("user agent * # all |   dissallow /p", False),
        ("Disallow: / | UA: * | Disallow: /a", True),
    ],
)
def test_groups_and_names(text, is_allowed):
    assert parsed(text).can_fetch("https://shop.example/p/1", PRODUCT_TOKEN) == is_allowed


@pytest.mark.parametrize(
    ("text", "delay"),
    [
        ("UA: * | Crawl-delay: 1 | UA: slowbot | Crawl-delay: 600", 1),
        ("UA: slowbot | Crawl-delay: 600 | UA: * | Disallow: /a", None),
        ("UA: markup-workbench/0.1.0 | UA: otherbot | Disallow: /a | Crawl-delay: 5", 5),
    ],
)
def test_a_delay_is_for_the_names_above_it(text, delay):
    assert parsed(text).crawl_delay(PRODUCT_TOKEN) == delay
