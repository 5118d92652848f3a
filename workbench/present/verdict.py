"""How the week went, and each finding in plain sentences: as a report's first screen, and as `summary.md`."""

import json
import re
from collections.abc import Iterator, Sequence
from datetime import timedelta
from pathlib import Path

import pandas as pd

from workbench.analysis.findings import MOST_FINDINGS, Finding, leading
from workbench.analysis.metrics import rate_name
from workbench.analysis.notes import Note
from workbench.analysis.overview import TROUBLES, Overview, headline, next_steps, shop_tally, summary
from workbench.analysis.review import STANDING_OF_STATE, STANDINGS, WeeklyReview
from workbench.model.folders import SETTINGS_FILE
from workbench.model.weeks import shift_week, week_start
from workbench.present.html import Html, Tone, badge, code, details, host_link, join, muted, prose, tag, tile, tiles
from workbench.present.proof import failing_csv, proof
from workbench.present.tables import Format, table
from workbench.running import SUMMARY_JSON, attach
from workbench.wording import counted, listed, percent, quoted, when

SUMMARY_MARKDOWN = "summary.md"
NAMED_HOSTS = 6
AFTER_FIRST_LOOK = (
    "Settings go into `workbench.toml`. To see what changes, ingest the same products again in another week."
)

TONES: dict[str, Tone] = {name: standing.tone for name, standing in STANDINGS.items()}
TONES |= {state: TONES[name] for state, name in STANDING_OF_STATE.items()}
_TROUBLES = {"disputed": "disputed", "quarantined": "quarantined", "no_price": "without a price", "failed": "failed"}
_SHOP_TILES: dict[str, tuple[str, Tone]] = {
    "usable": ("with usable prices", "good"),
    "disputed": ("with disputed prices", "bad"),
    "quarantined": ("with quarantined prices", "warn"),
    "no_price": ("with no usable price", "warn"),
    "other": ("with no product page", "neutral"),
}
_PROBLEMS = {
    "failed": "most pages fail to load",
    "null_price": "most pages have no usable price",
    "mismatch": "most pages show a price that differs from their markup's",
    "markup_null_price": "most prices come from fallbacks, since the markup has none",
}


def verdict(report: Overview) -> Html:
    review, masthead = report.review, _masthead(report, _title(report), _extent(report), headline(report))
    if report.is_first_look:
        return join(masthead, _shop_tiles(report))
    counts = tiles(
        tile(f"{count:,}", STANDINGS[name].label or name, TONES[name] if count else "neutral")
        for name, count in review.standings.items()
        if count or STANDINGS[name].shows_zero
    )
    earlier = len(set(report.shops["host"]) - set(review.hosts["host"]))
    to_earlier = tag("a", f"{counted(earlier, 'host')} from earlier weeks", href="#shop-by-shop")
    return join(
        masthead,
        counts if len(review.hosts) else None,
        muted("Not expected this week: ", to_earlier) if earlier else None,
        muted(prose(_early_pages(review))) if review.early_pages else None,
    )


def host_verdict(report: Overview, host: str) -> Html:
    review = report.review
    standing = next(iter(review.hosts["standing"]), "never seen")
    said = STANDINGS[standing].of_host
    if review.is_stale and standing not in ("silent", "never seen") and not report.is_first_look:
        said = f"It is silent: no page has come for over eight days. As of {review.week}: {said}"
    return _masthead(report, f"{host}, {review.week}", _extent(report)[-1:], said)


def standing_badge(standing: str) -> Html:
    return badge(standing, TONES[standing])


def _masthead(report: Overview, title: str, facts: Sequence[str], said: str) -> Html:
    """It also carries the style of the parts that follow."""
    review, age = report.review, _freshness(report.review)
    partial = badge("partial: the week is not over", "info") if review.is_partial else None
    kicker = [facts] if report.is_first_look else [partial, facts, badge(age, "warn") if review.is_stale else age]
    return join(
        tag("style", Html(Path(__file__).with_name("report.css").read_text("utf-8"))),
        tag("h1", title),
        tag("p", join(tag("b", days_of(report.since, review.week)), kicker, separator=" · "), class_="wr-kicker"),
        tag("p", said, class_="wr-headline"),
    )


def _shop_tiles(report: Overview) -> Html:
    counts = shop_tally(report.shops)
    figures = [
        tile(f"{counts[kind]:,}", label, tone if counts[kind] else "neutral")
        for kind, (label, tone) in _SHOP_TILES.items()
        if counts[kind] or kind != "other"
    ]
    total = tile(f"{len(report.shops):,}", "shop" if len(report.shops) == 1 else "shops")
    return tag("div", tiles(total, figures), class_="wr-shops")


def what_next(report: Overview) -> Html:
    """On a first look, each kind of trouble with its shops and its remedy."""
    if not report.is_first_look:
        return join()
    steps = []
    for outcome, why, step, pages, hosts in next_steps(report.outcomes).itertuples(index=False):
        label = badge(_outcome_name(outcome), _SHOP_TILES.get(outcome, ("", "warn"))[1])
        trouble = tag("p", f"{why}: {counted(pages, 'page')} of ", _named(hosts), ".")
        remedy = tag("p", prose(step), class_="wr-why")
        steps.append(tag("li", tag("div", label), tag("div", trouble, remedy), class_="wr-finding wr-step"))
    return join(tag("ol", steps, class_="wr-findings") if steps else None, muted(prose(AFTER_FIRST_LOOK)))


def _named(hosts: Sequence[str]) -> Html:
    more = f" and {len(hosts) - NAMED_HOSTS:,} more" if len(hosts) > NAMED_HOSTS else None
    return join(join((tag("b", host_link(host)) for host in hosts[:NAMED_HOSTS]), separator=", "), more)


def findings(report: Overview) -> Html:
    """At most ten in full, a table of the rest, and what is poor without having changed."""
    told, rest = leading(report.review.findings)
    lasting = [tag("li", line) for line in _standing_problems(report)]
    return join(
        tag("ol", (_finding(report, finding) for finding in told), class_="wr-findings") if told else None,
        details(counted(len(rest), "more finding"), _table_of(rest)) if rest else None,
        muted("No alert, but worth knowing:") if lasting else None,
        tag("ul", lasting, class_="wr-standing") if lasting else None,
    )


def _finding(report: Overview, finding: Finding) -> Html:
    label = "silent" if finding.metric == "silent" and finding.is_open else finding.state
    tone = "bad" if TONES[label] == "bad" else "warn"  # of the weeks that were off
    since = tag("span", _onset(finding, report.review.week), class_="wr-since")
    story = [
        tag("p", tag("b", host_link(finding.host)), ": ", prose(finding.summary[0].lower() + finding.summary[1:])),
        tag("p", prose(finding.cause), class_="wr-why"),
        tag("p", tag("i", _remark(finding))) if finding.note else None,
    ]
    return tag(
        "li",
        tag("div", standing_badge(label), " ", since, class_="wr-state"),
        tag("div", story),
        _sparkline(report.trend(finding), finding),
        proof(finding),
        class_=f"wr-finding wb-{tone}",
    )


def _sparkline(weeks: pd.DataFrame, finding: Finding) -> Html:
    top = max(weeks["share"].fillna(0).max(), 0.25)

    def bar(week: str, share: float, is_off: bool) -> Html:
        if pd.isna(share):
            return tag("i", class_="wr-gap", title=f"{week}: no pages")
        height, words = f"height:{share / top:.0%}", f"{week}: {percent(share)}"
        return tag("i", class_="wr-off" if is_off else None, style=height, title=words)

    bars = map(bar, weeks["week"], weeks["share"], weeks["is_off"])
    return tag("div", bars, class_="wr-spark", role="img", aria_label=f"{rate_name(finding.metric)}, week by week")


def _table_of(rest: list[Finding]) -> Html:
    def story(finding: Finding) -> Html:
        csv = failing_csv(finding, embedded=False)
        return join(
            prose(finding.summary), prose(finding.cause), _remark(finding), csv, code(finding.command), separator=" "
        )

    rows = [(finding.host, finding.state, finding.since, finding) for finding in rest]
    formats: dict[str, Format] = {"host": host_link, "state": standing_badge, "finding": story}
    return table(pd.DataFrame(rows, columns=["host", "state", "since", "finding"]), formats=formats, rows=len(rows))


def _standing_problems(report: Overview) -> Iterator[Html]:
    """Alerts are about change, so a host that was never any good needs saying too."""
    hosts = report.review.hosts.sort_values("pages_seen", ascending=False, kind="stable").set_index("host")
    if unseen := list(hosts.index[hosts["standing"] == "never seen"]):
        yield join("No page has ever arrived from ", _named(unseen), ", which ", code(SETTINGS_FILE), " names.")
    if report.is_first_look:
        return
    flagged = [finding.host for finding in report.review.findings]
    untold = hosts[hosts["standing"] != "no prices"].drop(flagged, errors="ignore")
    for metric, problem in _PROBLEMS.items():
        if poor := list(untold.index[untold[metric] > 0.5]):
            yield join("On ", _named(poor), f", {problem}.")
            untold = untold.drop(poor)
    if strangers := list(hosts.index[hosts["standing"] == "not comparable"]):
        yield join("On ", _named(strangers), ", few products were fetched before, so a wrong value could go unseen.")


def publish_summaries(report: Overview) -> Html:
    """Write both beside the report, and link to them."""
    as_json = attach(SUMMARY_JSON, json.dumps(summary(report), indent=2) + "\n")
    as_markdown = attach(SUMMARY_MARKDOWN, _markdown(report))
    return muted(
        f"Made on {report.review.reviewed_at:%Y-%m-%d} by the markup workbench. In this page's folder: ",
        join(tag("a", SUMMARY_JSON, href=as_json), tag("a", SUMMARY_MARKDOWN, href=as_markdown), separator=" and "),
        ".",
    )


def _markdown(report: Overview) -> str:
    review = report.review
    facts = [days_of(report.since, review.week), *_extent(report), _freshness(review)]
    parts = [
        f"# {_title(report)}{' (partial)' if review.is_partial and not report.is_first_look else ''}",
        f"**{headline(report)}**",
        f"{'; '.join(facts)}.",
        *(_first_look_markdown(report) if report.is_first_look else ()),
        *_findings_markdown(report),
        _early_pages(review),
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def _first_look_markdown(report: Overview) -> Iterator[str]:
    shops = report.shops[report.shops[TROUBLES].any(axis=1)].head(MOST_FINDINGS)
    if len(shops):
        yield "The shops with the most pages in trouble:"
    yield "\n".join(
        f"- {_host(shop['host'])}: of {counted(shop['pages'], 'page')}, "
        + listed([f"{shop[kind]:,} {_TROUBLES[kind]}" for kind in TROUBLES if shop[kind]])
        for shop in shops.to_dict("records")
    )
    if len(steps := next_steps(report.outcomes)):
        yield "Why, and what to do next:"
    yield "\n".join(
        f"- **{_outcome_name(outcome).capitalize()}.** {why}: {counted(pages, 'page')} of "
        f"{listed(list(map(_host, hosts)), NAMED_HOSTS)}. {step}"
        for outcome, why, step, pages, hosts in steps.itertuples(index=False)
    )
    yield AFTER_FIRST_LOOK


def _findings_markdown(report: Overview) -> Iterator[str]:
    review, lines = report.review, []
    told, rest = leading(review.findings)
    for finding in told:
        story = _markdown_prose(f"{finding.summary} {finding.cause} {_remark(finding)}".strip())
        lines.append(f"- {_host(finding.host)} ({finding.state}, {_onset(finding, review.week)}): {story}")
    if rest:
        lines.append(f"- The report has {counted(len(rest), 'more finding')}.")
    notes = [Note(*row) for row in report.notes.to_numpy()]
    doubts = [note for note in notes if note.is_doubt][:MOST_FINDINGS]
    yield "\n".join([*lines, *(f"- {_host(note.host)} (no alert): {_markdown_prose(note.text)}" for note in doubts)])
    rests = {
        "further note" if doubts else "note": len(notes) - len(doubts),
        "suspect price": len(review.suspect_prices),
    }
    if also := [counted(count, noun) for noun, count in rests.items() if count]:
        yield f"The report also has {listed(also)}."


def _host(name: str) -> str:
    return quoted(name, 260)


def _markdown_prose(text: str) -> str:
    r"""Site text is only ever between backticks, where Markdown leaves it alone.

    >>> print(_markdown_prose("<1% lack `a_b`"))
    \<1% lack `a_b`
    """
    parts = text.split("`")
    return "`".join(
        part if number % 2 else re.sub(r"[\\*\[\]<>&]", r"\\\g<0>", part) for number, part in enumerate(parts)
    )


def _title(report: Overview) -> str:
    return "First markup report" if report.is_first_look else f"Weekly markup report, {report.review.week}"


def _onset(finding: Finding, week: str) -> str:
    if finding.since == week:
        return "this week"
    return f"{'broke in' if finding.state == 'recovered' else 'since'} {when(finding.since, week)}"


def _remark(finding: Finding) -> str:
    """What the user said of an acknowledged alert."""
    until = finding.acknowledgement.until
    return (
        f"Acknowledged{f' until {until}' if until else ''}: {finding.note}" if finding.state == "acknowledged" else ""
    )


def days_of(week: str, last_week: str | None = None) -> str:
    """
    >>> days_of("2026-W52"), days_of("2026-W53")
    ('21 to 27 December 2026', '28 December 2026 to 3 January 2027')
    """
    first = week_start(week)
    last = week_start(last_week or week) + timedelta(days=6)
    unshared = f" {first:%B %Y}" if first.year != last.year else f" {first:%B}" if first.month != last.month else ""
    return f"{first.day}{unshared} to {last.day} {last:%B %Y}"


def _freshness(review: WeeklyReview) -> str:
    newest = review.last_fetched_at
    if newest is None:
        return "no pages yet"
    days = (review.reviewed_at - newest).days
    age = "dated in the future" if days < 0 else f"{counted(days, 'day')} old" if days else "under a day old"
    return f"newest page {newest.day} {newest:%b %H:%M} UTC, {age}"


def _early_pages(review: WeeklyReview) -> str:
    if not review.early_pages:
        return ""
    week = shift_week(review.week, 1)
    begun = f"{week} has begun, with {counted(review.early_pages, 'page')} so far"
    return f"{begun}. Any break that shows there is listed here; `workbench report --week {week}` has the rest."


def _extent(report: Overview) -> list[str]:
    """What the figures cover."""
    hosts, seen = report.hosts, int((report.hosts["pages_seen"] > 0).sum())
    attendance = f"{seen:,} of {counted(len(hosts), 'expected host')} seen"
    pages, products = int(hosts["pages_seen"].sum()), int(hosts["pages"].sum())
    return [
        *([f"only {counted(len(report.only), 'chosen host')}"] if report.only else []),
        counted(seen, "shop") if report.is_first_look else attendance,
        counted(products, "product page") + (f" among {counted(pages, 'page')}" if pages > products else ""),
    ]


def _outcome_name(outcome: str) -> str:
    return "no product" if outcome == "other" else outcome.replace("_", " ")
