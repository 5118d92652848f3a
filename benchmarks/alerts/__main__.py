"""How often alerts catch planted breaks, name their cause, and cry wolf. Exits 1 if a target is missed.

python -m benchmarks.alerts ../shared
python -m benchmarks.alerts ../shared --quick --seed 1 --misses

A shop is made from one template: an invented page, or a real one on which an edit of the price takes in both the
markup and the visible page. A third of the real shops are held aside, by a hash of their name.

Extracted: each state of a template (a break, a standing flaw, sold out, a struck-out price) is made once, by editing
the HTML's text, and read by the real extractor. Walls, home pages, listings, shells and error pages are invented, for
real shops too.

Multiplied: that row is copied for each product into a real store, whose weeks are reviewed as the report reviews
them. Where the extractor read the template's price, title, SKU, GTIN or brand, the copy has the product's own; where
it read what an edit made of one, the copy has what that edit makes of the product's own. URLs are the product's own.
Status, stock, sources, shape and warnings are the template's in that state, so a warning's message quotes the
template's values. Nothing is ingested, so there are no learned selectors, evidence or blocks.
"""

import argparse
from pathlib import Path

import pandas as pd

from benchmarks.alerts.breaks import BREAKS
from benchmarks.alerts.held_aside import HELD_ASIDE
from benchmarks.alerts.pages import REAL_FOLDERS, invented_templates, real_pages, real_template
from benchmarks.alerts.scoring import LEAST_PAGES, LEAST_SHARE, Score, simulate
from benchmarks.alerts.shops import plan_hosts
from benchmarks.alerts.templates import Template

REPORTED_SEED = 105  # the rules are tuned on seeds below 100
REPEATS = {5: 1, 10: 1, 20: 8, 50: 3, 200: 1}  # by pages a week
QUICK_REPEATS = {20: 1, 40: 1}
HEALTHY = 24  # hosts beside each set of breaks
QUICK_STEP = 8  # a quick run tries one real host in so many
MEASURES = ["caught", "right_cause", "one_finding", "stayed_open", "recovered_on_time"]


def _real_templates(shared: Path, step: int) -> list[Template]:
    hosts = list(real_pages(shared).values())[::step]
    templates = [template for pages in hosts if (template := real_template(pages))]
    aside = sum(template.origin == "real, held aside" for template in templates)
    print(f"Real hosts with a page that qualifies: {len(templates)} of {len(hosts)}, of which {aside} are held aside")
    return templates


def _show(title: str, table: pd.DataFrame) -> None:
    if not table.empty:
        print(f"\n{title}\n{table.to_string(float_format='{:.1%}'.format, na_rep='-')}")


def _measured(incidents: pd.DataFrame, by: list[str], measures: list[str] = MEASURES) -> pd.DataFrame:
    missed = ~incidents["caught"]
    groups = incidents.astype(dict.fromkeys(measures, float))
    counts = {
        "breaks": incidents["caught"].notna(),
        "missed": missed,
        "missed_and_steady": missed & incidents["steady"],
    }
    totals = dict.fromkeys(counts, "sum") | dict.fromkeys(measures, "mean")
    return groups.assign(**counts).groupby(by).agg(totals)


def catch_rates(incidents: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """On exactly the least share of pages, where the target is set, beside the rate pooled with larger shares."""
    parts = {f"on {LEAST_SHARE:.0%}": incidents.query(f"share == {LEAST_SHARE}"), "pooled": incidents}
    totals = {"breaks": "size", "caught": "sum", "rate": "mean"}
    tables = {
        name: part.groupby(by).agg(**{column: ("caught", how) for column, how in totals.items()})
        for name, part in parts.items()
    }
    return pd.concat(tables, axis="columns").astype(
        {(name, column): "Int64" for name in parts for column in ("breaks", "caught")}
    )


def print_score(score: Score) -> None:
    scope = f"from {LEAST_PAGES} pages and {LEAST_SHARE:.0%} up"
    for kinds, incidents in score.incidents.query("due == 'alert'").groupby("kinds", sort=False):
        table = incidents.pivot_table("caught", "pages", "share")
        _show(f"Caught in the first week, by pages a week and share of them: {kinds} kinds", table)
        _show(
            f"By kind, {scope}: {kinds} kinds", _measured(score.in_scope[score.in_scope["kinds"] == kinds], ["fault"])
        )
    lesser = score.incidents.query(f"due != 'alert' and pages >= {LEAST_PAGES}")
    _show(
        f"Where less than an alert is due, from {LEAST_PAGES} pages up",
        _measured(lesser, ["fault", "share"], MEASURES[:2]),
    )
    _show(f"By shops, {scope}", _measured(score.in_scope, ["kinds", "shops"]))
    _show(f"In all, {scope}", _measured(score.in_scope, ["kinds"]))
    for by in (["kinds", "fault"], ["kinds", "shops"], ["kinds"]):
        _show(f"Caught in the first week, {scope}", catch_rates(score.in_scope, by))
    large = score.healthy_in_scope
    parts = [
        *((f"{pages} pages", weeks) for pages, weeks in score.healthy.groupby("pages")),
        *((f"{shops}, from {LEAST_PAGES} pages", weeks) for shops, weeks in large.groupby("shops")),
        (f"all, from {LEAST_PAGES} pages", large),
    ]
    rows = [
        {
            "host_weeks": len(weeks),
            "false_alerts": weeks["false_alerts"].sum(),
            "per_1000": f"{1000 * weeks['false_alerts'].mean():.2f}",
            "with_an_open_alert": weeks["open"].mean(),
            "with_a_note": weeks["noted"].mean(),
            "steady": weeks["steady"].astype(float).mean(),
        }
        for _, weeks in parts
    ]
    _show(
        "Healthy host-weeks (`steady` leaves out the week of a repair)", pd.DataFrame(rows, [name for name, _ in parts])
    )


def print_misses(score: Score) -> None:
    lesser = score.incidents.query(f"due != 'alert' and pages >= {LEAST_PAGES}")
    incidents = pd.concat([score.in_scope, lesser]).sort_values(["fault", "share"])
    lists = {
        "Missed": incidents[~incidents["caught"]],
        "Wrong cause": incidents[incidents["right_cause"].eq(False)],
        "False alert": score.healthy_in_scope.query("false_alerts > 0"),
    }
    for title, rows in lists.items():
        for row in rows[rows["shops"] != "real, held aside"].to_dict("records"):
            planted = f"{row['fault']} on {row['share']:.0%}, " if "fault" in row else ""
            print(f"\n{title}: {planted}{row['host']} in {row['week']}, {row['pages']} pages of {row['template']}")
            print(f"  said: {row['said']}\n  its past: {row['events'] or 'uneventful'}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "shared", type=Path, nargs="?", help="the folder of real pages; without it, invented shops only"
    )
    parser.add_argument("--seed", type=int, default=REPORTED_SEED, help="tune on seeds below 100")
    parser.add_argument("--quick", action="store_true", help="few hosts: too few to judge the rate of false alerts")
    parser.add_argument(
        "--misses", action="store_true", help="list misses, wrong causes and false alerts, except of held-aside shops"
    )
    options = parser.parse_args()
    templates = invented_templates()
    if options.shared:
        if absent := [name for name in REAL_FOLDERS if not (options.shared / name / "pages.jsonl").is_file()]:
            parser.error(f"{options.shared} holds no {absent[0]}/pages.jsonl")
        templates += _real_templates(options.shared, QUICK_STEP if options.quick else 1)
    repeats = QUICK_REPEATS if options.quick else REPEATS
    hosts = plan_hosts(options.seed, templates, BREAKS + HELD_ASIDE, repeats, HEALTHY)
    score = simulate(hosts, options.seed, HELD_ASIDE)
    if options.misses:
        print_misses(score)
    print_score(score)
    raise SystemExit("\n".join(score.shortfalls) or 0)


if __name__ == "__main__":
    main()
