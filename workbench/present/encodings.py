"""The axis of weeks and the colours of sources, which are the same in every chart.

Weeks are ordinal labels, so no browser's time zone can shift them and a missing week is a gap.
"""

import math
from collections.abc import Mapping, Sequence

import altair as alt
import pandas as pd

from workbench.present.charts import AMBER, BLUE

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


def week_axis(weeks: Sequence[str], most_labels: int = 5) -> alt.X:
    """The last week always has its label."""
    ticks = list(weeks[::-1][:: math.ceil(len(weeks) / most_labels) or 1])
    axis = alt.Axis(values=ticks, labelExpr="slice(datum.value, 5)", title=None, ticks=False, labelPadding=5)
    return alt.X("week:O", scale=alt.Scale(domain=list(weeks)), axis=axis)


def source_scale(sources: pd.Series) -> alt.Scale:
    used = [source for source in SOURCE_COLOURS if source in set(sources)]
    return alt.Scale(domain=used, range=[SOURCE_COLOURS[source] for source in used])


def source_colours(sources: pd.Series) -> tuple[alt.Color, Mapping[str, int]]:
    """The colour of each source, and its place in a stack."""
    legend = alt.Legend(title=None, orient="bottom", symbolType="square")
    places = {source: place for place, source in enumerate(SOURCE_COLOURS)}
    return alt.Color("source:N", scale=source_scale(sources), legend=legend), places
