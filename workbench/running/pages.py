"""The published pages, each one HTML document that needs no network: an executed notebook, and the index of weeks."""

import base64
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from itertools import takewhile
from pathlib import Path
from typing import Any

import mistune
import turbohtml
from jinja2 import Environment, FileSystemLoader

from workbench.running import ASSETS, EMPTY_CLASS, SUMMARY_JSON, output_assets
from workbench.wording import slug

PAGE = "index.html"
PROFILES = "hosts"

_COLOUR_CODES = re.compile(r"\x1b\[[0-9;]*[@-~]")
_EMPTY = re.compile(f'<div [^>]*><p class="[^"]*{EMPTY_CLASS}">[^<]*</p></div>')
_templates = Environment(loader=FileSystemLoader(ASSETS), autoescape=True, keep_trailing_newline=True)


class _Prose(mistune.HTMLRenderer):
    def heading(self, text: str, level: int, **attrs: Any) -> str:
        return super().heading(text, level, id=slug(text))


_markdown = mistune.create_markdown(renderer=_Prose(escape=False), plugins=["table", "strikethrough", "url"])


def notebook_page(notebook: Mapping[str, Any], untitled: str) -> str:
    """The prose and outputs. Code, prompts, stderr and cells tagged `remove-cell` are left out."""
    cells = [cell for cell in notebook["cells"] if "remove-cell" not in _tags(cell)]
    return whole_page("\n".join(_sections(cells)), untitled)


def _tags(cell: Mapping[str, Any]) -> Sequence[str]:
    return list(cell["metadata"].get("tags", []))


def _sections(cells: Sequence[Mapping[str, Any]]) -> Iterator[str]:
    """Each cell of prose, with the outputs that follow it."""
    for number, cell in [(-1, {"cell_type": "markdown", "source": "", "metadata": {}}), *enumerate(cells)]:
        if cell["cell_type"] == "markdown":
            code = takewhile(lambda later: later["cell_type"] != "markdown", cells[number + 1 :])
            shown = [html for later in code for output in later.get("outputs", ()) if (html := _output(output))]
            is_optional = "remove-if-empty" in _tags(cell)
            shown = [html for html in shown if not (is_optional and _EMPTY.fullmatch(html))]
            if shown or not is_optional:
                yield from (_prose(cell["source"]), *shown)


def _prose(text: str) -> str:
    return f'<div class="prose">{_markdown(text)}</div>' if text else ""


def _output(output: Mapping[str, Any]) -> str:
    data = output.get("data", {})
    if "text/html" in data:
        return str(data["text/html"]).replace(output_assets(), "")
    if "image/svg+xml" in data:
        return _chart(data["image/svg+xml"], data.get("text/plain", "Figure"))
    if "text/markdown" in data:
        return _prose(data["text/markdown"])
    if kind := next((kind for kind in ("image/png", "image/jpeg") if kind in data), None):
        return f'<img alt="Figure" src="data:{kind};base64,{escape(data[kind])}">'
    text = output["text"] if output.get("name") == "stdout" else data.get("text/plain")
    return f'<pre class="wb-code">{escape(_COLOUR_CODES.sub("", text))}</pre>' if text else ""


def _chart(svg: str, description: str) -> str:
    """An image, in which no text of a site can act. On a narrow screen it scrolls before its labels get too small."""
    least = 0.85 * float(width[1]) if (width := re.search(r'<svg [^>]*?\bwidth="([\d.]+)', svg)) else 0
    source = "data:image/svg+xml;base64," + base64.b64encode(svg.encode()).decode()
    return f'<div class="wb-chart"><img src="{source}" alt="{escape(description)}" style="--least:{least:.0f}px"></div>'


def weekly_pages(reports: Path) -> list[Path]:
    """The latest first."""
    return sorted(reports.glob(f"[0-9][0-9][0-9][0-9]-W[0-9][0-9]/{PAGE}"), reverse=True)


def index_page(reports: Path) -> str:
    """Links to every weekly report and every profile in the folder."""
    weeks = {page.parent.name: _verdict(page.with_name(SUMMARY_JSON)) for page in weekly_pages(reports)}
    profiles = sorted(page.parent.relative_to(reports / PROFILES) for page in (reports / PROFILES).rglob(PAGE))
    return whole_page(_templates.get_template("weeks.html.j2").render(weeks=weeks, profiles=profiles), "")


def with_profile_links(page: str, reports: Path) -> str:
    """A weekly report in which the name of each host that has a profile leads to it."""

    def anchor(found: re.Match[str]) -> str:
        target = f"{PROFILES}/{found[1]}/{PAGE}"
        link = f' href="../{target}" title="Its profile, in the folder of reports"' * (reports / target).exists()
        return f'<a data-profile="{found[1]}"{link}>'

    return re.sub(r'<a data-profile="([\w.-]+)"[^<>]*>', anchor, page)


def whole_page(body: str, untitled: str) -> str:
    """A page around trusted HTML. Its first heading is its title, and its sections are its contents."""
    tree = turbohtml.parse(str(body))
    return _templates.get_template("page.html.j2").render(
        title=next((heading.text for heading in tree.select("h1")), untitled),
        sections=[(heading.attr("id"), heading.text) for heading in tree.select("h2[id]")],
        assets=output_assets(),
        body=body,
    )


def _verdict(summary: Path) -> dict[str, Any] | None:
    try:
        week = json.loads(summary.read_bytes())
        return {
            "headline": ("Partial. " if week["partial"] else "") + week["headline"],
            "broken": int(week["hosts"]["newly_broken"]),
            "counts": [int(week["hosts"]["seen"]), int(week["pages"])],
        }
    except (OSError, ValueError, KeyError, TypeError):
        return None  # an edited notebook may write no summary; its report is still listed
