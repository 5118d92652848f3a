"""The commands that extract, fetch and store pages, and that query and clear the store."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer
from msgspec.structs import asdict

from workbench.cli.common import Format, FormatOption, WorkspaceOption, complain, print_rows, say
from workbench.errors import UsageError
from workbench.model.codes import Grain
from workbench.model.record import Record
from workbench.model.url_secrets import without_secrets_in
from workbench.output import Row, counting
from workbench.wording import counted
from workbench.workspace import Workspace

commands = typer.Typer()

SourcesArgument = Annotated[
    list[str], typer.Argument(metavar="SOURCE...", help="Files, folders, manifests, archives, s3:// addresses.")
]
UrlOption = Annotated[str | None, typer.Option(help="The URL of a page whose source gives none.")]
FetchedAtOption = Annotated[str | None, typer.Option(metavar="DATE", help="The time of pages whose source gives none.")]
ColumnsOption = Annotated[
    list[str] | None, typer.Option("--column", metavar="FIELD=NAME", help="A manifest's column, as in url=link.")
]
WorkersOption = Annotated[int | None, typer.Option(min=1, help="Processes to use; by default one for each core.")]
SchedulerOption = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")]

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
        columns=_named_columns(columns),
        grain=grain,
        entity=entity,
    )
    if output is Format.TABLE:
        print_rows(map(_at_a_glance, records), _AT_A_GLANCE, output)
    else:
        print_rows(map(asdict, records), Record.__struct_fields__, output)


def _named_columns(pairs: Sequence[str] | None) -> dict[str, str]:
    for pair in pairs or ():
        if "=" not in pair:
            raise UsageError(f"--column takes FIELD=NAME, as in url=link, not {pair!r}")
    return dict(pair.split("=", 1) for pair in pairs or ())


def _at_a_glance(record: Record) -> Row:
    is_range = record.price_high_minor != record.price_minor
    return asdict(record) | {
        "status": f"{record.status}: {record.status_reason}" if record.status == "failed" else record.status,
        "sku": record.variant_sku or record.sku,
        "price": f"from {record.price}" if is_range else record.price,
        "source": record.field_sources.get("price", record.source_format),
        "warnings": " ".join(dict.fromkeys(notice.code for notice in record.warnings)),
    }


@commands.command()
def fetch(
    targets: Annotated[
        list[str] | None,
        typer.Argument(metavar="[URL|SITEMAP|LIST]...", help="Pages, sites, sitemaps, or files that list them."),
    ] = None,
    pattern: Annotated[str | None, typer.Option(metavar="REGEX", help="Fetch only the URLs that contain it.")] = None,
    sample: Annotated[
        int | None, typer.Option(metavar="N", help="Pages a host; by default 100 of a sitemap, and all of a list.")
    ] = None,
    render: Annotated[bool, typer.Option("--render", help="Run each page's scripts in Chromium.")] = False,
    workspace: WorkspaceOption = Path(),
) -> None:
    """Download pages politely into a WARC, then ingest it.

    With no argument, it fetches the sites in workbench.toml. After an interruption, run it again to resume.

    Example: workbench fetch https://shop.example --pattern /products/ --sample 50
    """
    try:
        with counting("Fetched") as progress:
            fetched, ingested = Workspace(workspace).fetch(
                *targets or (), pattern=pattern, sample=sample, render=render, progress=progress
            )
    except KeyboardInterrupt:
        complain("Interrupted. What was fetched is kept; run the same command again to resume.")
        raise
    say(str(fetched))
    if ingested:
        say(str(ingested))


@commands.command()
def ingest(
    sources: SourcesArgument,
    workspace: WorkspaceOption = Path(),
    url: UrlOption = None,
    fetched_at: FetchedAtOption = None,
    column: ColumnsOption = None,
    workers: WorkersOption = None,
    scheduler: SchedulerOption = None,
) -> None:
    """Add saved pages to the store, all at once or not at all.

    Example: workbench ingest pages/ crawl.warc.gz --fetched-at 2026-12-21
    """
    with counting("Ingested") as progress:
        summary = Workspace(workspace).ingest(
            *sources,
            url=url,
            fetched_at=fetched_at,
            columns=_named_columns(column),
            workers=workers,
            scheduler=scheduler,
            progress=progress,
        )
    say(str(summary))


@commands.command()
def sql(
    query: Annotated[str, typer.Argument(metavar="QUERY", help="A query in DuckDB's SQL.")],
    workspace: WorkspaceOption = Path(),
    output: FormatOption = Format.TABLE,
) -> None:
    """Query the store's views, such as records, pages, latest, current_prices and price_changes.

    Example: workbench sql "SELECT host, count(*) FROM records GROUP BY host"
    """
    with Workspace(workspace).rows(query) as (columns, rows):
        print_rows(rows, columns, output)


@commands.command()
def export(
    file: Annotated[
        str, typer.Argument(metavar="FILE", help="A path or address that ends in .csv, .jsonl or .parquet.")
    ],
    workspace: WorkspaceOption = Path(),
    query: Annotated[str, typer.Option(metavar="SQL", help="The rows to write.")] = "SELECT * FROM records",
) -> None:
    """Write records as CSV that is safe in a spreadsheet, JSON Lines or Parquet.

    Example: workbench export prices.csv --query "SELECT source_url, price, currency FROM latest"
    """
    rows = Workspace(workspace).export(file, query)
    say(f"Wrote {counted(rows, 'row')} to {without_secrets_in(file)}")


@commands.command()
def reprocess(
    workspace: WorkspaceOption = Path(),
    repair: Annotated[bool, typer.Option("--repair", help="Give up damaged files, and rebuild what can be.")] = False,
    workers: WorkersOption = None,
    scheduler: SchedulerOption = None,
) -> None:
    """Rebuild records from their evidence, after a change of settings or an upgrade.

    Example: workbench reprocess -w shops
    """
    say(str(Workspace(workspace).reprocess(repair=repair, workers=workers, scheduler=scheduler)))


@commands.command()
def prune(workspace: WorkspaceOption = Path()) -> None:
    """Remove expired raw blocks, fetched archives and cached answers. Records stay.

    Example: workbench prune -w shops
    """
    say(str(Workspace(workspace).prune()))


@commands.command()
def forget(
    target: Annotated[str, typer.Argument(metavar="HOST|URL", help="A whole site, or one page in every week.")],
    workspace: WorkspaceOption = Path(),
) -> None:
    """Erase a host or a URL from the store, archives and caches, and list the reports that mention it.

    Example: workbench forget shop.example
    """
    say(str(Workspace(workspace).forget(target)))
