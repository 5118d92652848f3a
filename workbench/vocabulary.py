"""Questions about schema.org types."""

from functools import cache

from workbench.schema_types import SUBTYPES

_SPELLINGS = {name.lower(): name for subtypes in SUBTYPES.values() for name in subtypes.split()} | {"thing": "Thing"}


def type_named(name: str) -> str | None:
    """
    >>> type_named("jobposting"), type_named("Prodcut")
    ('JobPosting', None)
    """
    return _SPELLINGS.get(name.lower())


def type_names() -> list[str]:
    return list(_SPELLINGS.values())


@cache
def family(*names: str) -> frozenset[str]:
    """The types and all their subtypes.

    >>> "Car" in family("Product"), "Book" in family("Product")
    (True, False)
    """
    below = (family(subtype) for name in names for subtype in SUBTYPES.get(name, "").split())
    return frozenset(names).union(*below)
