"""What the summaries of commands share."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any

from workbench.safe_text import for_terminal


class Summary(ABC):
    """Reads the same when printed and as the result of a notebook's cell."""

    @abstractmethod
    def lines(self) -> Iterator[str]: ...

    def __str__(self) -> str:
        return for_terminal("\n".join(self.lines()))

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))


def counted(number: int, noun: str) -> str:
    """
    >>> counted(1, "page"), counted(1200, "page")
    ('1 page', '1,200 pages')
    """
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some_of(names: list[str]) -> str:
    """
    >>> some_of(["a", "b"]), some_of(list("abcdefg"))
    ('a, b', 'a, b, c, d, e and 2 more')
    """
    return ", ".join(names[:5]) + (f" and {len(names) - 5:,} more" if len(names) > 5 else "")
