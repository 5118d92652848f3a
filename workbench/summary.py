"""How a command tells of its progress and its result."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator

from workbench.safe_text import for_terminal

FAILED_PAGES = "SELECT week, source_url, origin, status_reason FROM pages WHERE status = 'failed'"
Progress = Callable[[int], None]  # told how many more pages are done


class Summary(ABC):
    """Reads the same when printed and as the result of a notebook's cell."""

    @abstractmethod
    def lines(self) -> Iterator[str]: ...

    def __repr__(self) -> str:
        return for_terminal("\n".join(self.lines()))
