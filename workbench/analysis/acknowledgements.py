"""The acknowledged alerts as a table."""

from collections.abc import Sequence

import pandas as pd

from workbench.store.acknowledgements import Acknowledgement as Acknowledgement
from workbench.store.acknowledgements import add_acknowledgements as add_acknowledgements
from workbench.store.acknowledgements import read_acknowledgements as read_acknowledgements


def acknowledgements_frame(entries: Sequence[Acknowledgement]) -> pd.DataFrame:
    rows = [(entry.host, entry.metric, entry.week, entry.until or "", entry.note) for entry in entries]
    return pd.DataFrame(rows, columns=["host", "metric", "week", "until", "note"], dtype="str")
