"""The folders of a workspace, and the files of a new one."""

from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.settings import SETTINGS_FILE

STORE, ARCHIVES, CACHE, REPORTS, NOTEBOOKS = "store", "archives", "cache", "reports", "notebooks"
_STARTER = """\
# Settings of the markup workbench. Every key is optional.

[defaults]
grain = "product"  # or "variant", for one record per size, colour and so on

# [sites."shop.example"]
# currency = "EUR"  # for prices whose page states no ISO code
# decimal_mark = ","
# product_url_pattern = "/products/"
# selectors.price = [".product-price"]
"""


def create_workspace(folder: Path) -> list[Path]:
    """Add what the folder lacks, and return the files that are new."""
    settings = folder / SETTINGS_FILE
    try:
        (folder / REPORTS).mkdir(parents=True, exist_ok=True)
        if settings.exists():
            return []
        settings.write_text(_STARTER, "utf-8")
    except OSError as error:
        raise WorkbenchError(f"cannot make a workspace in {folder}: {error.strerror}") from None
    return [settings]
