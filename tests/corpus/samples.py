"""Invented pages, and the same pages written in each format."""

import base64
import binascii
import csv
import gzip
import hashlib
import io
import json
import plistlib
import tarfile
import zipfile
from datetime import UTC, datetime
from email.utils import format_datetime

import openpyxl

from workbench.corpus import ReadOptions, plan_shards, read_pages
from workbench.model.page import Page

WHEN = datetime(2026, 3, 4, 9, 30, tzinfo=UTC)
STAMP = "2026-03-04T09:30:00Z"
HTML = "text/html; charset=utf-8"


def product_markup(number, price=None):
    offer = {"@type": "Offer", "price": price or f"{10 + number}.50", "priceCurrency": "EUR"}
    product = {"@context": "https://schema.org", "@type": "Product", "name": f"Café mug {number}", "sku": f"M{number}"}
    return json.dumps(product | {"offers": offer}, ensure_ascii=False)


def product_page(number, head=""):
    script = f'<script type="application/ld+json">{product_markup(number)}</script>'
    return f'<!DOCTYPE html>\n<html><head><meta charset="utf-8">{head}{script}</head><h1>Café mug {number}</h1></html>'


def url_of(number):
    return f"https://shop.example/p/{number}"


def read(*sources, **options):
    """Everything in the sources, having checked that shards give the same."""
    items = list(read_pages(sources, ReadOptions.checked(**options)))
    assert [item for shard in plan_shards(sources, ReadOptions.checked(**options)) for item in shard.read()] == items
    return items


def pages_in(*sources, **options):
    return [item for item in read(*sources, **options) if isinstance(item, Page)]


def written(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def json_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def csv_text(rows, **dialect):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), **dialect)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def inline_rows(count):
    return [{"url": url_of(n), "html": product_page(n), "fetched_at": STAMP} for n in range(count)]


def saved_files(count):
    """A manifest and its pages, by name."""
    rows = [{"url": url_of(n), "file": f"pages/{count - n}.html", "fetched_at": STAMP} for n in range(count)]
    return {row["file"]: product_page(n).encode() for n, row in enumerate(rows)} | {
        "pages.jsonl": json_lines(rows).encode()
    }


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", compression) as archive:
        for name, body in files.items():
            archive.writestr(name, body)
    return content.getvalue()


def tarred(files, compression="", modified=0):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode=f"w:{compression}") as archive:
        for name, body in files.items():
            member = tarfile.TarInfo(name)
            member.size, member.mtime = len(body), modified
            archive.addfile(member, io.BytesIO(body))
    return content.getvalue()


def warc_record(url, body=b"", status=200, headers=None, kind="response", **warc_headers):
    """Written by hand, so that the reader is not tested against its own library's writer."""
    lines = [f"HTTP/1.1 {status} X", *(f"{k}: {v}" for k, v in ({"Content-Type": HTML} | (headers or {})).items())]
    block = "\r\n".join([*lines, "", ""]).encode() + (body.encode() if isinstance(body, str) else body)
    fields = {"Type": kind, "Target-URI": url, "Date": STAMP} | {
        k.replace("_", "-"): v for k, v in warc_headers.items()
    }
    head = "".join(f"WARC-{name}: {value}\r\n" for name, value in fields.items())
    head += f"Content-Type: application/http; msgtype=response\r\nContent-Length: {len(block)}\r\n"
    return f"WARC/1.1\r\n{head}\r\n".encode() + block + b"\r\n\r\n"


def warc_records(count):
    return [warc_record(url_of(n), product_page(n)) for n in range(count)]


def gzipped_each(records):
    return b"".join(map(gzip.compress, records))


def har_entry(url, text, status=200, **content):
    response = {"status": status, "headers": [], "content": {"mimeType": "text/html", "text": text} | content}
    return {"startedDateTime": STAMP, "request": {"method": "GET", "url": url}, "response": response}


def har_text(entries):
    return json.dumps({"log": {"version": "1.2", "entries": entries}})


def mhtml(url, html, encoding="quoted-printable", assets=b"\x89PNG" * 50):
    """Laid out as Chrome writes it."""
    encode = {"quoted-printable": binascii.b2a_qp, "base64": base64.encodebytes, "binary": bytes}[encoding]
    body = encode(html.encode() if isinstance(html, str) else html)
    top = (
        f"From: <Saved by Blink>\nSnapshot-Content-Location: {url}\nSubject: Mug\nDate: {format_datetime(WHEN)}\n"
        'MIME-Version: 1.0\nContent-Type: multipart/related;\n\ttype="text/html";\n\tboundary="--Bound--"\n\n\n'
        f"----Bound--\nContent-Type: text/html\nContent-Transfer-Encoding: {encoding}\nContent-Location: {url}\n\n"
    )
    asset = b"\n----Bound--\nContent-Type: image/png\nContent-Transfer-Encoding: base64\n\n" + base64.encodebytes(
        assets
    )
    return top.replace("\n", "\r\n").encode() + body + (asset + b"\n----Bound----\n").replace(b"\n", b"\r\n")


def web_archive(url, html, kind=plistlib.FMT_BINARY, **resource):
    headers = {"NS.keys": [plistlib.UID(2)], "NS.objects": [plistlib.UID(3)]}
    response = plistlib.dumps({"$objects": ["$null", headers, "Date", format_datetime(WHEN)]}, fmt=plistlib.FMT_BINARY)
    main = {
        "WebResourceData": html.encode() if isinstance(html, str) else html,
        "WebResourceURL": url,
        "WebResourceMIMEType": "text/html",
        "WebResourceTextEncodingName": "UTF-8",
        "WebResourceResponse": response,
    }
    return plistlib.dumps({"WebMainResource": main | resource, "WebSubresources": []}, fmt=kind)


def single_file(url, html):
    date = "Wed Mar 04 2026 10:30:00 GMT+0100 (Mitteleuropäische Normalzeit)"
    return f"<!DOCTYPE html> <html><!--\n Page saved with SingleFile \n url: {url} \n saved date: {date}\n-->{html}"


def saved_from(url, html):
    return f"<!DOCTYPE html>\n<!-- saved from url=({len(url):04}){url} -->\n{html}"


def cached_response(url, body, status=200, headers=None, seconds=0):
    """The files of one response in Scrapy's cache, by name."""
    meta = {"url": url, "method": "GET", "status": status, "response_url": url, "timestamp": WHEN.timestamp() + seconds}
    lines = "\r\n".join(f"{name}: {value}" for name, value in ({"Content-Type": HTML} | (headers or {})).items())
    files = {"meta": repr(meta), "response_headers": lines, "response_body": body}
    files |= dict.fromkeys(["pickled_meta", "request_body", "request_headers", "response_data"], "unread")
    key = hashlib.sha1(f"{url}{seconds}".encode()).hexdigest()
    return {f"shop/{key[:2]}/{key}/{name}": content for name, content in files.items()}


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


def folder_of(folder, files):
    for name, content in files.items():
        written(folder / name, content)
    return folder
