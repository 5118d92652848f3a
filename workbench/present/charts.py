"""The chart theme, and how an Altair chart is displayed: live in JupyterLab, and as an SVG image everywhere else.

In the image each mark's tooltip is its label, so a few lines of script stand in for the Vega runtime."""

import math
import re
from base64 import b64encode
from collections.abc import Iterator, Sequence
from copy import deepcopy
from decimal import Decimal
from typing import Any

import altair as alt
import pandas as pd
import vl_convert

from workbench.analysis.overview import OUTCOMES
from workbench.present.html import nothing

INK, MUTED, GRID = "#1c2430", "#5d6877", "#e6e9ee"
BLUE, RED, AMBER, GREEN, GREY = "#2f63b8", "#c23b32", "#d98a1c", "#2c8560", "#9aa4b2"
PALETTE = [BLUE, AMBER, GREEN, RED, "#7b5cb8", "#3aa6b9", "#a8683c", "#d16ba5", "#7f9430", GREY]
# Structured sources are blue or green, and those that depend on the page's layout are warm.
SOURCE_COLOURS = {
    "shopify": "#2c8560",
    "json-ld": BLUE,
    "microdata": "#6f9be0",
    "rdfa": "#3aa6b9",
    "opengraph": "#b3cbf2",
    "settings": "#7b5cb8",
    "selector": "#a8683c",
    "embedded": "#f0c674",
    "visible": AMBER,
    "url": "#e8a89a",
    "llm": "#d16ba5",
    "missing": "#dfe3e9",
}
OUTCOME_SCALE = alt.Scale(domain=OUTCOMES, range=[RED, AMBER, "#f0c674", "#7b5cb8", "#9ccdb6", GREEN, "#dfe3e9"])
HEAT = alt.Scale(domain=[0, 0.15, 0.5, 1], range=["#e8eef6", "#f6dfb4", "#e59a5b", "#a92e27"], interpolate="rgb")

_FONT = "Helvetica, Arial, 'Liberation Sans', sans-serif"
_LABELS = {"labelColor": MUTED, "labelFontSize": 11, "titleColor": MUTED, "titleFontSize": 11, "titleFontWeight": 400}
_THEME: Any = {
    "background": "white",
    "font": _FONT,
    "view": {"stroke": None, "continuousWidth": 640, "continuousHeight": 220},
    "title": {"anchor": "start", "color": INK, "fontSize": 13, "subtitleColor": MUTED, "offset": 10},
    "axis": _LABELS | {"domainColor": GREY, "tickColor": GREY, "gridColor": GRID, "labelLimit": 260, "aria": False},
    "axisY": {"domain": False, "ticks": False, "labelPadding": 6},
    "axisXDiscrete": {"labelAngle": -45},
    "legend": _LABELS | {"labelLimit": 260, "aria": False, "orient": "bottom", "gradientThickness": 8},
    "header": {
        "labelColor": INK,
        "labelFontSize": 12,
        "labelFontWeight": 600,
        "labelAnchor": "start",
        "title": None,
        "labelLimit": 290,
    },
    "line": {"strokeWidth": 1.5},
    "mark": {"color": BLUE, "tooltip": True},
    "point": {"filled": True},
    "range": {"category": PALETTE},
}
_VEGA_LITE = ".".join(alt.SCHEMA_VERSION.split(".")[:2])
_LIVE = "application/vnd.vega.v5+json"  # JupyterLab brings its own Vega for this type, so it needs no network
_UNDRAWABLE = re.compile(r"[\x00-\x09\x0b-\x1f\ud800-\udfff\ufffe\uffff]")
_TOOLTIP_KEY = re.compile(r'(^\{|, )("(?:[^"\\]|\\.)*"): ')


def use_charts() -> None:
    """Make every Altair chart of this notebook display offline, with site text as text."""
    alt.theme.register("workbench", enable=True)(lambda: {"config": _THEME})
    alt.data_transformers.disable_max_rows()
    alt.renderers.register("workbench", _mime_bundle)
    alt.renderers.enable("workbench")


def week_axis(weeks: Sequence[str], most_labels: int = 5) -> alt.X:
    """Ordinal, so that no browser's time zone can shift a week and a missing one is a gap. The last has its label."""
    ticks = list(weeks[::-1][:: math.ceil(len(weeks) / most_labels) or 1])
    axis = alt.Axis(values=ticks, labelExpr="slice(datum.value, 5)", labelAngle=0, title=None, ticks=False)
    return alt.X("week:O", scale=alt.Scale(domain=list(weeks)), axis=axis)


def source_scale(sources: pd.Series) -> alt.Scale:
    used = [source for source in SOURCE_COLOURS if source in set(sources)]
    return alt.Scale(domain=used, range=[SOURCE_COLOURS[source] for source in used])


def _mime_bundle(spec: dict[str, Any], **_: Any) -> Any:
    if (frames := spec.get("datasets")) and not any(frames.values()):
        return {"text/html": nothing("Nothing to draw.")._repr_html_(), "text/plain": "Nothing to draw."}
    vega = _compiled(spec)
    svg = _svg(deepcopy(vega))
    # An untrusted notebook shows neither Vega nor SVG. It does show Markdown, which ranks below Vega where both can.
    image = f'<img alt="Chart" src="data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}">'
    bundle = {_LIVE: vega, "image/svg+xml": svg, "text/markdown": image, "text/plain": _description(spec)}
    # One of the actions would send the chart's data to an editor on the web.
    return bundle, {_LIVE: {"embed_options": {"actions": {"editor": False}, "renderer": "svg"}}}


def _description(spec: dict[str, Any]) -> str:
    title = spec.get("title")
    return str(spec.get("description") or (title.get("text") if isinstance(title, dict) else title) or "Chart")


def _compiled(spec: dict[str, Any]) -> dict[str, Any]:
    vega = vl_convert.vegalite_to_vega(_drawable(spec), vl_version=_VEGA_LITE)
    for _, encoding in _encodings(vega):
        # Vega loads a tooltip's `image` from the web, and makes a heading of its `title`.
        if signal := encoding.get("tooltip", {}).get("signal"):
            encoding["tooltip"]["signal"] = re.sub(r'(^\{|, )"(image|title)": ', r'\1"\2 ": ', signal)
    return vega


def _svg(vega: dict[str, Any]) -> str:
    _label_marks(vega)
    svg = vl_convert.vega_to_svg(vega, allowed_base_urls=[])
    return re.sub(r' role="graphics-symbol" aria-roledescription="[^"<>]*"', "", svg)


def _drawable(value: Any) -> Any:
    """The spec without tabs, or the characters that XML cannot hold: one in a label aborts the whole process."""
    if isinstance(value, dict):
        return {_drawable(key): _drawable(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_drawable(item) for item in value]
    if isinstance(value, Decimal):
        return float(value)
    return _UNDRAWABLE.sub(" ", value) if isinstance(value, str) else value


def _encodings(group: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    for mark in group.get("marks", ()):
        yield from _encodings(mark)
        yield mark["type"], mark.get("encode", {}).get("update", {})


def _label_marks(vega: dict[str, Any]) -> None:
    """Label each mark with its tooltip: names and values in turn, separated by tabs."""
    for kind, encoding in _encodings(vega):
        tooltip = encoding.pop("tooltip", {}).get("signal")
        encoding.pop("description", None)
        # A line or an area is one shape for many rows, and would show the first row's values all along.
        if tooltip and kind not in {"line", "area", "trail"}:
            pairs = _TOOLTIP_KEY.sub(r", \2, ", tooltip)[2:-1] if tooltip.startswith("{") else f'"", {tooltip}'
            encoding["description"] = {"signal": f'join([{pairs}], "\\t")'}
