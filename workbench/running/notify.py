"""Sending a report's news through apprise. An address is a secret, so messages name it by its place in the list."""

import hashlib
import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from filelock import FileLock

from workbench.errors import SettingsError, WorkbenchError
from workbench.model.folders import SETTINGS_FILE
from workbench.model.weeks import shift_week
from workbench.running.pages import PAGE
from workbench.running.reports import Report
from workbench.settings import Notifying, with_variables
from workbench.wording import Summary, counted, for_terminal, listed

if TYPE_CHECKING:
    from apprise import NotifyBase

SENT_FILE = ".notified"  # a digest a line, for each thing that an address was told
_MOST_TOLD = 10
_MOST_NAMED = 50
_LONGEST_LINE = 500
_LABELS = {"new": "New", "ongoing": "Still broken", "recovered": "Recovered"}
_PLAIN_HOST = re.compile(r"[a-z0-9.-]+")
# Chat and mail programs find links and mentions even in plain text, so the marks that make them give way to likenesses.
_ACTIVE = re.compile(r"[@＠#~\[\]]|<(?!1%)|&(?=\w+;)|:(?=\S)|[.。．｡](?=[^\W\d]|\d+\.\d|\d+[^\W\d])")
_LIKENESSES = {"@": "(at)", "＠": "(at)", "#": "＃", "~": "∼", "[": "(", "]": ")", "<": "‹", "&": "＆", ":": "∶"}


class NotifyError(WorkbenchError):
    """An address did not get the news. The others did, and the next run tries this one again."""


@dataclass(repr=False)
class NotifySummary(Summary):
    sent: int = 0
    up_to_date: int = 0  # addresses for which there was no news

    def lines(self) -> Iterator[str]:
        if self.sent:
            yield f"Sent the news to {counted(self.sent, 'address', 'addresses')}."
        if self.up_to_date:
            yield f"No news for {counted(self.up_to_date, 'address', 'addresses')}, so nothing was sent there."


class _Item(NamedTuple):
    host: str
    line: str
    marks: list[str]  # what an address knows once it has read the line
    known_by: list[str]  # any of these marks makes it old news
    is_good: bool = False


def notify(report: Report, settings: Notifying, workspace: Path) -> NotifySummary:
    if not settings.addresses:
        raise SettingsError(f'nobody to notify: add addresses = ["${{NAME}}"] under [notify] in {SETTINGS_FILE}')
    summary, failures, items = NotifySummary(), [], list(_items(report))
    with FileLock(workspace / f"{SENT_FILE}.lock"), (workspace / SENT_FILE).open("a+", 1, "ascii", "replace") as log:
        log.seek(0)
        known = set(log.read().split())
        for number, secret in enumerate(settings.addresses, 1):
            name = f"notify address {number}"
            try:
                address = with_variables(secret, name)
                service, salt = _service(address, name), _fingerprint(address)
                news = [item for item in items if known.isdisjoint(_digests(salt, item.known_by))]
                if news:
                    _send(service, name, report, news, settings)
            except (SettingsError, NotifyError) as error:
                failures.append(str(error))
                continue
            learnt = _digests(salt, [mark for item in items for mark in item.marks]) - known
            log.write("".join(f"{digest}\n" for digest in learnt))
            known |= learnt
            summary.sent += bool(news)
            summary.up_to_date += not news
    if failures:
        raise NotifyError("\n".join([*failures, *summary.lines(), "The report itself is written."]))
    return summary


def _items(report: Report) -> Iterator[_Item]:
    if report.is_stale:
        marks = [f"stale {report.week}"]
        yield _Item("", "No page is from the last eight days: has the crawl stopped?", marks, marks)
    for alert in (alert for alert in report.alerts if alert["state"] in _LABELS):
        state, host = alert["state"], _shown(alert["host"])
        line = f"{_LABELS[state]}: {host}. {inert(alert['summary'])} {inert(alert['cause'])}"
        fault = f"{alert['host']} {alert['metric']} {alert['since']}"
        # A fault that has got worse is new again, in a later week.
        mark = fault if state == "ongoing" else f"{fault} {state} {report.week}"
        yield _Item(host, line, [fault, mark], [mark], is_good=state == "recovered")
    for doubt in report.doubts:
        host = _shown(doubt["host"])
        marks = [f"{doubt['host']} {doubt['kind']} {week}" for week in (report.week, shift_week(report.week, -1))]
        yield _Item(host, f"Needs a look: {host}. {inert(doubt['text'])}", marks[:1], marks)


def _shown(host: str) -> str:
    return host if _PLAIN_HOST.fullmatch(host) else inert(host)


def inert(text: str) -> str:
    """Site text on one line, as no mention and no link.

    >>> inert("<!channel> @all [pay](https://evil.example) rose to 12.50 on <1% of pages.")
    '‹!channel> (at)all (pay)(https∶//evil․example) rose to 12.50 on <1% of pages.'
    """
    line = for_terminal(" ".join(text.split()))
    line = f"{line[:_LONGEST_LINE]}…" if len(line) > _LONGEST_LINE else line
    return _ACTIVE.sub(lambda mark: _LIKENESSES.get(mark[0], "․"), line)


def _fingerprint(address: str) -> bytes:
    """Slow on purpose, so that the file of digests is no help in guessing a password."""
    return hashlib.pbkdf2_hmac("sha256", address.encode(errors="replace"), SENT_FILE.encode(), 100_000)


def _digests(salt: bytes, marks: list[str]) -> set[str]:
    return {hashlib.blake2s(mark.encode(), key=salt, digest_size=12).hexdigest() for mark in marks}


def _service(address: str, name: str) -> "NotifyBase":
    try:
        from apprise import Apprise, AppriseAsset
    except ImportError:
        raise WorkbenchError("notifying needs apprise: in the workbench's clone, pip install '.[notify]'") from None
    logging.getLogger("apprise").propagate = False  # it quotes addresses
    # With no image, a reader's program has nothing to load from elsewhere.
    sender = AppriseAsset(app_id="Markup workbench", app_desc="Markup workbench", image_url_mask="", image_url_logo="")
    service = Apprise.instantiate(address, asset=sender)
    if service is None:
        raise SettingsError(f"{name} is not one that apprise knows; a webhook's begins with jsons:// for https://")
    return service


def _send(service: "NotifyBase", name: str, report: Report, news: list[_Item], settings: Notifying) -> None:
    from apprise import Apprise

    place = f"{settings.reports_url.rstrip('/')}/{report.week}/{PAGE}" if settings.reports_url else report.html
    rest = list(dict.fromkeys(item.host for item in news[_MOST_TOLD:]))
    more = [f"More news of {listed(rest, _MOST_NAMED)}."] if rest else []
    lines = [inert(report.headline), *(item.line for item in news[:_MOST_TOLD]), *more, f"Report: {place}"]
    kind = "success" if all(item.is_good for item in news) else "warning"
    result = Apprise(service).notify("\n\n".join(lines), f"Markup report {report.week}", kind, body_format="text")
    if not result:
        # Only the status is taken from apprise's words.
        status = re.search(r"error=(\d{3})", " ".join(str(entry.message) for entry in result.logs()))
        cause = f"it answered HTTP {status[1]}" if status else "it could not be reached, or refused the message"
        raise NotifyError(f"{name} ({service.service_name}) did not get the news: {cause}")
