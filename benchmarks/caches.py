"""A page must be new to the extractor when it is timed."""

import sys


def empty_caches() -> None:
    for module in [module for name, module in sys.modules.items() if name.startswith("workbench.")]:
        for member in vars(module).values():
            if hasattr(member, "cache_clear"):
                member.cache_clear()
