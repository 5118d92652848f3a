"""`workbench lab` on loopback, and a user's steps in it."""

import json
import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager

from playwright.sync_api import TimeoutError as BrowserTimeout
from playwright.sync_api import expect

PATIENCE = 180  # seconds; a busy machine is no failure
ATTEMPTS, ATTEMPT_SECONDS = 4, 45


@contextmanager
def serving(workspace, home):
    """Yields the server's address and token."""
    folders = {f"JUPYTER_{name}_DIR": str(home / name) for name in ("RUNTIME", "CONFIG", "DATA")}
    settings = home / "CONFIG/lab/user-settings/@jupyterlab/notebook-extension/tracker.jupyterlab-settings"
    settings.parent.mkdir(parents=True)
    settings.write_text('{"windowingMode": "none"}')  # else cells out of view are not in the page
    command = [sys.executable, "-m", "workbench", "lab", "-w", workspace, "--no-browser", "--allow-root"]
    command += ["--ip=127.0.0.1", "--port=0", "--LabApp.news_url=None", "--LabApp.extension_manager=readonly"]
    command += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    log = home / "lab.log"
    with log.open("w") as stream, subprocess.Popen(command, env=os.environ | folders, stderr=stream) as server:
        try:
            deadline = time.monotonic() + PATIENCE
            while "is running at" not in log.read_text():
                assert server.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.2)
            [running] = (home / "RUNTIME").glob("jpserver-*.json")
            about = json.loads(running.read_text())
            yield about["url"], about["token"]
        finally:
            server.terminate()


def run_all_cells(page, url):
    """JupyterLab can drop a run that is asked for while its kernel connects, so the page is then opened again."""
    page.set_default_timeout(PATIENCE * 1000)
    page.on("dialog", lambda dialog: dialog.accept())  # on leaving a changed notebook
    for attempts_left in reversed(range(ATTEMPTS)):
        page.goto(url)
        try:
            page.locator("#jp-main-statusbar").get_by_text("| Idle").wait_for(timeout=ATTEMPT_SECONDS * 1000)
            run_again(page, ATTEMPT_SECONDS)
            return
        except BrowserTimeout:
            if not attempts_left:
                raise


def run_again(page, seconds=PATIENCE):
    """Run all cells, and wait until the last has run or one has failed."""
    prompts = page.locator(".jp-CodeCell .jp-InputPrompt:visible")
    before = prompts.first.inner_text()
    page.click(".lm-MenuBar-itemLabel:text-is('Run')")
    page.click(".lm-Menu-itemLabel:text-is('Run All Cells')")
    prompts.first.filter(has_text=re.compile(r"\d"), has_not_text=before).wait_for(timeout=seconds * 1000)
    expect(prompts.filter(has_text="*")).to_have_count(0, timeout=PATIENCE * 1000)


def edit(page, old, new):
    """Change the one cell that has this text."""
    editor = page.locator(".jp-CodeCell .cm-content:visible", has_text=old)
    source = "\n".join(editor.locator(".cm-line").all_text_contents())
    editor.click()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.insert_text(source.replace(old, new, 1))


def errors(page):
    return page.locator(".jp-RenderedText[data-mime-type$=stderr]:visible").all_inner_texts()
