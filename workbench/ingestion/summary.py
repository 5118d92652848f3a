"""What the summaries of commands share."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

from workbench.safe_text import for_terminal


class Summary(ABC):
    """Reads the same when printed and as the result of a notebook's cell."""

    @abstractmethod
    def lines(self) -> Iterator[str]: ...

    def __repr__(self) -> str:
        return for_terminal("\n".join(self.lines()))


def some_of(names: list[str]) -> str:
    """
    >>> some_of(["a", "b"]), some_of(list("abcdefg"))
    ('a, b', 'a, b, c, d, e and 2 more')
    """
    return ", ".join(names[:5]) + (f" and {len(names) - 5:,} more" if len(names) > 5 else "")


def with_place(origin: str, reason: str) -> str:
    return reason if origin in reason else f"{origin}: {reason}"
