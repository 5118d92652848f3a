"""Plain URLs bypass `urllib`, and must get the answers that it would give."""

import random
import re
from urllib.parse import parse_qsl, unquote, urljoin, urlsplit

from workbench.model import urls

PIECES = [*"////??==&#;.-_~ aB7é", "..", "%2F", "utm_source", "size", "mug"]


def references(count=3000):
    draw = random.Random(0)
    return ["/" + "".join(draw.choices(PIECES, k=draw.randint(0, 6))) for _ in range(count)]


def test_a_reference_from_the_root_is_resolved_as_urllib_does():
    base = "https://shop.example/a/b?c=d"
    assert [each for each in references() if urls.absolute_url(each, base) != urljoin(base, each.strip())] == []


def test_a_url_is_split_as_urllib_does():
    for url in (f"https://shop.example{each}" for each in references()):
        parts = urlsplit(url)
        assert urls.path_and_query(url) == (unquote(parts.path), parse_qsl(parts.query))


def test_a_plain_url_has_nothing_to_respell(monkeypatch):
    written = [f"https://shop.example{each}" for each in [*references(), "/mug?size=7", "/mug?utm_source=a"]]
    quick = list(map(urls.respelt, written))
    monkeypatch.setattr(urls, "_PLAIN_URL", re.compile("(?!)"))
    assert quick == list(map(urls.respelt, written))
