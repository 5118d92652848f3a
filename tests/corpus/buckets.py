"""moto's S3 server on loopback, with the bucket `crawls`."""

import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import fsspec
import pytest

# With these and an endpoint, nothing looks for the user's own credentials or a metadata service.
SETTINGS = {
    "ACCESS_KEY_ID": "testing",
    "SECRET_ACCESS_KEY": "testing",
    "DEFAULT_REGION": "us-east-1",
    "EC2_METADATA_DISABLED": "true",
    "CONFIG_FILE": os.devnull,
    "SHARED_CREDENTIALS_FILE": os.devnull,
}


@contextmanager
def local_s3():
    """It has a process of its own, so that a benchmark can leave out its time."""
    with tempfile.NamedTemporaryFile() as log, pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("AWS_", "FSSPEC_"))]:
            patch.delenv(name)
        for name, value in SETTINGS.items():
            patch.setenv(f"AWS_{name}", value)
        patch.setenv("no_proxy", "127.0.0.1")
        command = [sys.executable, "-m", "moto.server", "--host", "127.0.0.1", "--port", "0"]
        server = subprocess.Popen(command, stdout=log, stderr=log)
        try:
            while not (address := re.search(r"http://127\.0\.0\.1:\d+\s", Path(log.name).read_text())):
                assert server.poll() is None, Path(log.name).read_text()
                time.sleep(0.05)
            patch.setenv("AWS_ENDPOINT_URL", address[0].strip())
            system = fsspec.filesystem("s3")
            system.mkdir("crawls")
            yield system
            system.clear_instance_cache()
        finally:
            server.kill()
            server.wait()
