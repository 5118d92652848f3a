"""The first screen: how the week went, and each finding in plain sentences."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from workbench.analysis.findings import Finding, leading
from workbench.analysis.metrics import rate_name
from workbench.analysis.overview import Overview
from workbench.analysis.shops import next_steps
from workbench.analysis.standings import STANDINGS
from workbench.analysis.summary import headline, shop_tally
from workbench.model.folders import SETTINGS_FILE
from workbench.present import words
from workbench.present.html import Html, Tone, badge, code, details, host_link, join, muted, prose, tag, tile, tiles
from workbench.present.proof import failing_csv, proof
from workbench.present.tables import Format, table
from workbench.present.words import NAMED_HOSTS, TONES, days_of, onset, remark
from workbench.wording import counted, percent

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
    review = report.review
    if report.is_first_look:
        return join(_masthead(report, words.title(report), words.extent(report), headline(report)), _shop_tiles(report))
    counts = tiles(
        tile(f"{count:,}", STANDINGS[name].label or name, TONES[name] if count else "neutral")
        for name, count in review.standings.items()
        if count or STANDINGS[name].shows_zero
    )
    earlier = counted(count, "host") if (count := len(set(report.shops["host"]) - set(review.hosts["host"]))) else None
    return join(
        _masthead(report, words.title(report), words.extent(report), headline(report)),
        counts if len(review.hosts) else None,
        earlier and muted("Not expected this week: ", tag("a", f"{earlier} from earlier weeks", href="#shop-by-shop")),
        muted(prose(words.early_pages(review))) if review.early_pages else None,
    )


def host_verdict(report: Overview, host: str) -> Html:
    review = report.review
    standing = next(iter(review.hosts["standing"]), "never seen")
    said = STANDINGS[standing].of_host
    if review.is_stale and standing not in ("silent", "never seen") and not report.is_first_look:
        said = f"It is silent: no page has come for over eight days. As of {review.week}: {said}"
    return _masthead(report, f"{host}, {review.week}", words.extent(report)[-1:], said)


def standing_badge(standing: str) -> Html:
    return badge(standing, TONES[standing])


def _masthead(report: Overview, title: str, facts: Sequence[str], said: str) -> Html:
    """It also carries the style of the parts that follow."""
    review, age = report.review, words.freshness(report.review)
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
    steps = [
        tag(
            "li",
            tag("div", badge(words.outcome_name(outcome), _SHOP_TILES.get(outcome, ("", "warn"))[1])),
            tag(
                "div",
                tag("p", f"{why}: {counted(pages, 'page')} of ", _named(hosts), "."),
                tag("p", prose(step), class_="wr-why"),
            ),
            class_="wr-finding wr-step",
        )
        for outcome, why, step, pages, hosts in next_steps(report.outcomes).itertuples(index=False)
    ]
    return join(tag("ol", steps, class_="wr-findings") if steps else None, muted(prose(words.AFTER_FIRST_LOOK)))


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
    tone = "bad" if finding.state == "new" else "warn"
    label = "silent" if finding.metric == "silent" and finding.is_open else finding.state
    since = tag("span", onset(finding, report.review.week), class_="wr-since")
    story = [
        tag("p", tag("b", host_link(finding.host)), ": ", prose(finding.summary[0].lower() + finding.summary[1:])),
        tag("p", prose(finding.cause), class_="wr-why"),
        tag("p", tag("i", remark(finding))) if finding.note else None,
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
    bars = [
        tag("i", class_="wr-gap", title=f"{week}: no pages")
        if pd.isna(value)
        else tag(
            "i",
            class_="wr-off" if is_off else None,
            style=f"height:{value / top:.0%}",
            title=f"{week}: {percent(value)}",
        )
        for week, value, is_off in zip(weeks["week"], weeks["share"], weeks["is_off"], strict=True)
    ]
    return tag("div", bars, class_="wr-spark", role="img", aria_label=f"{rate_name(finding.metric)}, week by week")


def _table_of(rest: list[Finding]) -> Html:
    def story(finding: Finding) -> Html:
        csv = failing_csv(finding, embedded=False)
        return join(
            prose(finding.summary), prose(finding.cause), remark(finding), csv, code(finding.command), separator=" "
        )

    rows = [(finding.host, finding.state, finding.since, finding) for finding in rest]
    formats: dict[str, Format] = {"Host": host_link, "State": standing_badge, "Finding": story}
    return table(pd.DataFrame(rows, columns=["Host", "State", "Since", "Finding"]), formats=formats, rows=len(rows))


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
