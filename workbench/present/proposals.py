"""Proposed settings, with their evidence and what to do next, for the page and for the terminal."""

from collections.abc import Sequence

import tomlkit

from workbench.exploration.accepting import Line
from workbench.exploration.exploring import NO_HOST, Exploration, Proposal
from workbench.exploration.selection import ExploredPage
from workbench.present import html
from workbench.present.html import Html, code, join, muted, tag
from workbench.present.labels import prose
from workbench.present.tables import table
from workbench.settings import SETTINGS_FILE
from workbench.urls import UNKNOWN_HOST
from workbench.wording import counted, listed, percent


def outlook(proposed: Proposal) -> Html | None:
    keys = [line.key.partition(".")[0] for line in (*proposed.lines, proposed.currency) if line]
    if not keys:
        return None
    gain = "."
    if "null price" in proposed.rates.dropna().index:
        before, *_, after = proposed.rates.T["null price"].tolist()
        gain = (
            f", and would take null prices on these pages from {percent(before)} to {percent(after)}."
            if after != before
            else "."
        )
    names = listed([f"`{key}`" for key in dict.fromkeys(keys)])
    return html.callout(tag("a", "The proposal", href="#Proposed-settings"), prose(f" sets {names}{gain}"))


def proposal_toml(proposed: Proposal) -> str:
    """The currency is commented out, so that pasting the table accepts none."""
    lines = [f"# {line.comment}\n{line.toml}" for line in proposed.lines]
    if proposed.currency:
        lines.append(f"# {proposed.currency.comment}\n# {proposed.currency.toml}  # only if you accept it")
    return "\n".join([f"[sites.{tomlkit.string(proposed.host).as_string()}]", *lines, ""]) if lines else ""


def proposal(proposed: Proposal) -> Html:
    toml = proposal_toml(proposed)
    if not toml:
        return muted("There is nothing to add to the settings.")
    lines = [
        tag("span", line, class_="wb-key") if line.startswith("#") else tag("strong", line)
        for line in toml.splitlines()
    ]
    rates = proposed.rates
    return join(
        html.code_block(join(lines, separator="\n")),
        table(rates, formats=dict.fromkeys(rates.columns, percent), labels={"rate": "on these pages"}),
    )


def next_steps(site: Exploration, proposed: Proposal, accepted: Sequence[Line] | None) -> Html:
    if accepted is not None:
        path = site.selection.workspace.settings_path
        told = f"Added {listed([line.key for line in accepted])} to " if accepted else "Nothing was added to "
        return html.callout(told, code(path), ". ", _afterwards(site), tone="good")
    if not proposal_toml(proposed):
        return join()
    if site.host == UNKNOWN_HOST:
        return html.callout(NO_HOST, tone="warn")
    call, options = _how_to_accept(proposed)
    return html.callout(
        "Nothing has been changed yet. To add this table, run ",
        code(call),
        " in the notebook, or repeat the command with ",
        code(options),
        ". ",
        "Leave the currency out unless you know that it is right. " if proposed.currency else None,
        _afterwards(site),
    )


def summary(site: Exploration, proposed: Proposal, accepted: Sequence[Line] | None) -> str:
    """For the terminal."""
    head = f"{site.host}: {counted(len(site.pages), 'page')}, {len(site.products)} recognised{_usable(site.products)}."
    if accepted:
        now = site.selection.extracted(site.selection.workspace.settings)
        now = [page for page in now if page.is_product]
        effect = f"With these settings: {len(now)} recognised{_usable(now)}."
        return "\n".join([head, f"Added to {SETTINGS_FILE}:", *(f"  {line.toml}" for line in accepted), effect])
    toml = proposal_toml(proposed)
    advice = f"Repeat the command with {_how_to_accept(proposed)[1]} to add this to {SETTINGS_FILE}."
    return f"{head}\n\n{toml}\n{NO_HOST if site.host == UNKNOWN_HOST else advice}" if toml else head


def _usable(pages: Sequence[ExploredPage]) -> str:
    if not pages or not pages[0].site.sells_products:
        return ""
    return f", {sum(page.record.null_reason is None for page in pages)} with a usable price"


def _how_to_accept(proposed: Proposal) -> tuple[str, str]:
    """In a notebook, and on the command line."""
    if proposed.currency is None:
        return "proposal.accept()", "--accept"
    return f'proposal.accept(currency="{proposed.currency.value}")', f"--accept --currency {proposed.currency.value}"


def _afterwards(site: Exploration) -> Html:
    if site.selection.kept:
        return join("Then ", code("workbench reprocess"), " restates the stored records; selectors apply to new pages.")
    return join("Then ", code("workbench ingest"), " or ", code("workbench fetch"), " stores the pages.")
