"""Looking up the selectors that earlier weeks taught."""

from bisect import bisect_left
from collections import defaultdict

from workbench.store.snapshot import Snapshot


class Taught:
    """The selectors in force, by host and week."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._weeks = snapshot.weeks()
        self._chosen: dict[str, dict[str, dict[str, str]]] = {}

    def before(self, host: str, week: str) -> dict[str, str]:
        previous = week_before(self._weeks, week)
        if previous not in self._chosen:
            self._chosen[previous] = defaultdict(dict)
            for rows in self._snapshot.read(self._snapshot.select("selectors", previous)):
                for row in rows.filter(rows["chosen"]).select(["host", "field", "selector"]).to_pylist():
                    self._chosen[previous][row["host"]][row["field"]] = row["selector"]
        return self._chosen[previous].get(host, {})


def week_before(weeks: list[str], week: str) -> str:
    position = bisect_left(weeks, week)
    return weeks[position - 1] if position else ""
