"""A note to a site's operator: plain text about their markup alone, with each defect once and what to change."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from workbench.analysis.findings import Finding
from workbench.analysis.profile import HostProfile
from workbench.analysis.samples import most_common
from workbench.analysis.shapes import path_name
from workbench.model.sources import SOURCE_NAMES
from workbench.model.warnings import MARKUP_DEFECTS
from workbench.present.verdict import days_of
from workbench.wording import counted, for_terminal, listed, percent, sentence

NOTED_DEFECTS = 5
NAMED_PATHS = 4

FIXES = {
    "invalid_json": "correct the block's syntax, since search engines skip all of it",
    "unresolved_reference": "define that @id on the page, or put the value in its place",
    "conflicting_definition": "define each @id once",
    "invalid_structure": "give the property the form that schema.org describes",
    "placeholder": "put the real value in its place, or leave the property out",
    "non_positive_price": "state the selling price, or leave the offer out where there is none",
    "invalid_price": "write the price as a bare number, such as 19.90",
    "missing_currency": "add `priceCurrency` to the offer, with a code such as EUR",
    "unknown_currency": "use a three-letter code such as EUR",
    "ambiguous_number": "write the price with a decimal point and no grouping, such as 1250.00",
    "price_mismatch": "make the markup state the price that the page shows",
    "stock_mismatch": "make the markup state the availability that the page shows",
    "source_conflict": "make both state the same",
    "unknown_availability": "use a value such as https://schema.org/InStock",
    "invalid_gtin": "correct the number, or leave it out",
    "invalid_date": "write dates like 2026-12-21",
    "future_date": "correct the date",
    "expired_price": "update `priceValidUntil`, or leave it out",
    "rating_out_of_range": "state the scale with `bestRating`, and leave the rating out where there is none",
    "no_markup": "add a schema.org Product with an Offer to each product's page",
    "not_stated": "state the price in the offer's `price`",
    "restricted_price": "add an offer with the price that any visitor pays",
    "ambiguous_subject": "mark the page's own product, for instance with its `url`",
}
# The causes that lie in the site's markup, each with the defects that it accounts for.
_THEIRS = {
    "invalid_json": ["invalid_json"],
    "placeholder": ["non_positive_price", "placeholder"],
    "currency_dropped": ["missing_currency"],
    "markup_removed": ["no_markup"],
    **{kind: ["price_mismatch"] for kind in ("price_factor", "stale_price", "markup_price_moved", "mismatch")},
    **{kind: [] for kind in ("property_moved", "property_removed", "invalid_value", "same_value", "values_changed")},
}
_OF_PATHS = ("property_moved", "property_removed", "markup_removed", "currency_dropped")
_OF_VALUES = ("same_value", "values_changed")
_URL_MARKS = "%/:?#@!$&*+,;="  # a mail program may end a link at any other
_POINTER = re.compile(r"^(json-ld|microdata|rdfa|opengraph)\[(\d+)\]\S*?(?:\.([\w:]*\w))?(:?) ")


def operator_note(profile: HostProfile) -> str | None:
    report, review = profile.report, profile.report.review
    total = int(report.current["pages"].sum())
    defects = {row["code"]: row for row in profile.defects.to_dict("records") if row["code"] in MARKUP_DEFECTS}
    points = [
        point
        for finding in review.findings
        if finding.state != "recovered" and finding.is_current and finding.cause_kind in _THEIRS
        if (point := _change(finding, defects, total))
    ]
    points += [[*_defect(row, total), *_ending(row)] for row in list(defects.values())[:NOTED_DEFECTS]]
    if not points:
        return None
    numbered = [f"{number}. " + "\n   ".join(map(_plain, lines)) for number, lines in enumerate(points, 1)]
    days = days_of(report.since, review.week)
    opening = f"We read the schema.org markup of {counted(total, 'product page')} on {profile.host}, {days}"
    closing = (
        "Search engines and price comparisons read the same markup. https://validator.schema.org shows it for any page."
    )
    parts = [f"Subject: Structured data on {profile.host}", "Hello,", f"{opening}, and noticed:", *numbered, closing]
    return "\n\n".join(parts) + "\n"


def _change(finding: Finding, defects: dict[str, Any], total: int) -> list[str]:
    """A finding, told together with the defects that it caused. Those are taken out of `defects`."""
    codes = list(_THEIRS[finding.cause_kind])
    if finding.metric in ("null_price", "markup_null_price", "quarantined"):
        codes += filter(None, [most_common(page["markup_null_reason"] for page in finding.failing)])
    caused = [defects.pop(code) for code in dict.fromkeys([*codes, finding.metric]) if code in defects]
    changes = list(_paths(finding)) if finding.cause_kind in _OF_PATHS else []
    began = f"This began in the week of {days_of(finding.since)}."
    fix = listed(list(dict.fromkeys(fix for _, fix in changes)))
    said = [sentence(listed([what for what, _ in changes]))] if changes else []
    if caused:
        return [*_defect(caused[0], total), *said, began, *_ending(caused[0], fix)]
    if finding.cause_kind in _OF_VALUES:
        said, fix = [finding.fault], "check that each product's markup has its own, right value"
    example = next((page["url"] for page in finding.failing), None)
    return [*said, began, *_ending({"url": example}, fix)] if said else []


def _paths(finding: Finding) -> Iterator[tuple[str, str]]:
    """What became of each property that was lost, and what to do about it."""
    gains = {change.path.rpartition(".")[0]: change.path for change in finding.paths if not change.is_loss}
    losses = [change.path for change in finding.paths if change.is_loss]
    parents = [path.rpartition(".")[0] for path in losses]
    gone = []
    for path, parent in list(zip(losses, parents, strict=True))[:NAMED_PATHS]:
        if parent and parent in gains and parents.count(parent) == 1:
            old, new = (name.rpartition(".")[2] for name in (path, gains[parent]))
            yield f"{path_name(path)} has become {path_name(gains[parent])}", f"rename `{new}` to `{old}`"
        else:
            gone.append(path_name(path))
    if gone:
        yield f"{listed(gone)} {'is' if len(gone) == 1 else 'are'} gone", f"put {listed(gone)} back"


def _defect(row: Any, total: int) -> list[str]:
    pages = row["pages"]
    where = f"{pages:,} of the {total:,} pages ({percent(pages / total)})"
    if pages == total:
        where = "that page" if total == 1 else "both pages" if total == 2 else f"all {total:,} pages"
    return [f"{MARKUP_DEFECTS[row['code']]}, on {where}."]


def _ending(row: Any, fix: str = "") -> list[str]:
    url, message = (value if isinstance(value := row.get(name), str) else None for name in ("url", "message"))
    lines = [
        url and f"Example: {quote(url, _URL_MARKS)}",
        message and f"There, {_detail(message)}.",
        f"To fix it, {fix or FIXES[row['code']]}.",
    ]
    return [line for line in lines if line]


def _detail(message: str) -> str:
    """
    >>> _detail("json-ld[2]: Expecting value at line 31, column 3")
    "JSON-LD block 2 has an error: Expecting value at line 31, column 3 of the page's HTML source"
    >>> _detail("microdata[1].offers[0].price is '0.00', not a selling price")
    "`price` in microdata block 1 is '0.00', not a selling price"
    """
    if not (found := _POINTER.match(message)):
        return message
    block, rest = f"{SOURCE_NAMES[found[1]]} block {found[2]}", message[found.end() :]
    rest = re.sub(r"at line \d+, column \d+$", r"\g<0> of the page's HTML source", rest)
    return f"{block} has an error: {rest}" if found[4] else f"{f'`{found[3]}` in ' if found[3] else ''}{block} {rest}"


def _plain(line: str) -> str:
    return for_terminal(" ".join(line.split())).replace("`", '"')
