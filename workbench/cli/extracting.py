"""The command that prints records without storing them."""

from pathlib import Path
from typing import Annotated

import typer
from msgspec.structs import asdict

from workbench.cli.common import (
    ColumnsOption,
    FetchedAtOption,
    Format,
    FormatOption,
    SourcesArgument,
    UrlOption,
    WorkspaceOption,
    named_columns,
    print_rows,
)
from workbench.codes import Grain
from workbench.record import Record
from workbench.rows import Row
from workbench.workspace import Workspace

commands = typer.Typer()

_AT_A_GLANCE = ["source_url", "status", "title", "sku", "price", "currency", "availability", "source", "warnings"]


@commands.command()
def extract(
    sources: SourcesArgument,
    url: UrlOption = None,
    grain: Annotated[Grain | None, typer.Option(case_sensitive=False, help="Overrides each site's setting.")] = None,
    entity: Annotated[str | None, typer.Option("--type", help="A schema.org type other than Product.")] = None,
    fetched_at: FetchedAtOption = None,
    columns: ColumnsOption = None,
    output: FormatOption = Format.TABLE,
    workspace: WorkspaceOption = Path(),
) -> None:
    """Print the records of saved pages, in input order. Nothing is stored.

    Example: workbench extract page.html --url https://shop.example/p/1 --format jsonl
    """
    records = Workspace(workspace).records(
        *sources,
        url=url,
        fetched_at=fetched_at,
        columns=named_columns(columns),
        grain=grain,
        entity=entity,
    )
    if output is Format.TABLE:
        print_rows(map(_at_a_glance, records), _AT_A_GLANCE, output)
    else:
        print_rows(map(asdict, records), Record.__struct_fields__, output)


def _at_a_glance(record: Record) -> Row:
    is_range = record.price_high_minor != record.price_minor
    return asdict(record) | {
        "status": f"{record.status}: {record.status_reason}" if record.status == "failed" else record.status,
        "sku": record.variant_sku or record.sku,
        "price": f"from {record.price}" if is_range else record.price,
        "source": record.field_sources.get("price", record.source_format),
        "warnings": " ".join(dict.fromkeys(notice.code for notice in record.warnings)),
    }
