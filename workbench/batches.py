"""Streams in portions that fit in memory."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")


def batches(items: Iterable[T], size: Callable[[T], int], full: int) -> Iterator[list[T]]:
    """A batch ends with the item that fills it.

    >>> list(batches([4, 4, 4, 20, 1], int, 10))
    [[4, 4, 4], [20], [1]]
    """
    held: list[T] = []
    filled = 0
    for item in items:
        held.append(item)
        filled += size(item)
        if filled >= full:
            yield held
            held, filled = [], 0
    if held:
        yield held
