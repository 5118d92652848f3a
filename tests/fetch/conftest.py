import shutil
import ssl
import subprocess

import pytest

from tests.conftest import skip_outside_ci
from tests.corpus.samples import read
from workbench.fetch import fetch
from workbench.settings import Settings


@pytest.fixture
def run_fetch(tmp_path):
    """Fetches with no delay unless told otherwise. Returns the summary, and what an ingest would read."""

    def run(*targets, tables=None, pace=None, **options):
        settings = Settings.checked({"fetch": {"delay_seconds": 0} | (pace or {})} | (tables or {}), "test")
        summary = fetch(targets, settings, tmp_path / "archives", **options)
        summary.mark_ingested()
        return summary, read(*summary.archives)

    return run


@pytest.fixture
def secure_shop(shop, tmp_path, monkeypatch):
    """The shop behind TLS, with a trusted certificate for a.test."""
    openssl = shutil.which("openssl") or skip_outside_ci("needs openssl")
    request = "req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=shop -addext subjectAltName=DNS:a.test"
    subprocess.run([openssl, *request.split()], cwd=tmp_path, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "cert", tmp_path / "key")
    monkeypatch.setattr(shop.server, "get_request", context.wrap_socket(shop.server.socket.dup(), True).accept)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "cert"))
    return shop
