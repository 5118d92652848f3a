"""Reading needs nothing that Windows lacks. This takes those modules away; it does not run on Windows."""

import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow

PROGRAM = """
import importlib, pkgutil, sys

# The standard library has already chosen its platform here, and cannot be made to choose again.
import asyncio, subprocess, uuid

sys.modules |= dict.fromkeys(["fcntl", "grp", "pty", "pwd", "resource", "syslog", "termios", "tty"])
import workbench

for module in pkgutil.walk_packages(workbench.__path__, "workbench."):
    if module.name != "workbench.__main__":
        importlib.import_module(module.name)

page = '<h1>Mug</h1><meta property="product:price:amount" content="9.50"><meta property="og:type" content="product">'
page += '<meta property="product:price:currency" content="EUR">'
workspace = workbench.Workspace(sys.argv[1])
print(workbench.extract(page).record.price, len(workspace.sql("FROM latest")) > 0, len(workspace.alerts()) > 0)
"""


def test_the_package_extracts_and_reads_a_store_with_no_posix_module(demo_workspace):
    result = subprocess.run(
        [sys.executable, "-c", PROGRAM, demo_workspace], capture_output=True, text=True, check=False
    )
    assert result.stdout == "9.50 True True\n", result.stderr
