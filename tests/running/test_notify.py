"""Against a mail server and a web server on loopback. What is meant for Slack or Teams goes to the latter too."""

import base64
import email
import email.policy
import io
import json
import logging
import re
import shutil
import socketserver
import sys
import threading
from dataclasses import replace
from pathlib import Path

import pytest
from requests.adapters import HTTPAdapter

from tests.corpus.samples import written
from tests.fetch.shops import Answer
from workbench import WorkbenchError, Workspace
from workbench.running.reports import Report

SLACK = "https://hooks.slack.com/services/T000/B000/hunter2"
TEAMS = "https://a.westus.logic.azure.com:443/workflows/f00/triggers/manual/paths/invoke?api-version=1&sig=hunter2"
HOSTILE = (
    "<!channel> <@U123> @everyone <at>Kim</at> #general [pay](https://evil.example/a) <https://evil.example|pay> "
    '<a href="//evil.example">pay</a> www.evil.example kim@evil.example 10.1.2.3/x tel:123 &commat;here\nBcc: kim'
)


def alert(host="a.example", state="new", **more):
    told = {"summary": "All 20 pages have no price.", "cause": "The block is gone.", "since": "2026-W10"}
    return {"host": host, "metric": "null_price", "state": state} | told | more


@pytest.fixture
def report(tmp_path):
    page = written(tmp_path / "index.html", "The report")
    told = {"week": "2026-W10", "headline": "1 host broke this week.", "alerts": [alert()], "doubts": []}
    return Report(page, page, is_stale=False, is_first_look=False, **told)


@pytest.fixture
def hooks(shop, monkeypatch):
    """`received` has each request's path and JSON. A path in `down` answers 500."""
    shop.received, shop.down = [], set()

    def take(handler):
        body = json.loads(handler.rfile.read(int(handler.headers["content-length"])))
        if handler.path in shop.down:
            return Answer(f"No such hook as {handler.path}", 500)
        shop.received.append((handler.path, body))
        return "ok"

    def send_here(adapter, request, send=HTTPAdapter.send, **options):
        request.url = shop.url + request.path_url
        return send(adapter, request, **options | {"proxies": {}})

    shop.otherwise, shop.address = take, shop.url.replace("http", "json")
    monkeypatch.setattr(HTTPAdapter, "send", send_here)
    return shop


class Mail(socketserver.StreamRequestHandler):
    def handle(self):
        self.wfile.write(b"220 ready\r\n")
        for line in self.rfile:
            self.server.commands.append(line.decode().strip())
            if line.upper().startswith(b"DATA"):
                self.wfile.write(b"354 go on\r\n")
                text = b"".join(iter(self.rfile.readline, b".\r\n"))
                self.server.messages.append(email.message_from_bytes(text, policy=email.policy.default))
            answers = {b"EHLO": b"250-hello\r\n250 AUTH PLAIN", b"AUTH": b"235 ok", b"QUIT": b"221 bye"}
            self.wfile.write(answers.get(line[:4].upper(), b"250 ok") + b"\r\n")


@pytest.fixture
def mail():
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Mail) as server:
        server.commands, server.messages, port = [], [], server.server_address[1]
        server.address = f"mailto://kim:${{MAIL_PASSWORD}}@127.0.0.1:{port}?from=kim@example.org&to=data@example.org"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def workspace_with(folder, *addresses, more=""):
    written(folder / "workbench.toml", f"[notify]\naddresses = {json.dumps(addresses)}\n{more}")
    return Workspace(folder)


def texts(value):
    members = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return value if isinstance(value, str) else "\n".join(map(texts, members))


def test_mail_is_sent_with_the_password_of_the_environment(mail, report, tmp_path, monkeypatch):
    monkeypatch.setenv("MAIL_PASSWORD", "h@/#%41:")
    workspace = workspace_with(tmp_path, mail.address, more='reports_url = "https://example.org/reports/"')
    assert str(workspace.notify(report)) == "Sent the news to 1 address."
    [message] = mail.messages
    assert (message["To"], message["Subject"]) == ("data@example.org", "Markup report 2026-W10")
    assert message.get_content().strip().split("\r\n\r\n") == [
        "1 host broke this week.",
        "New: a.example. All 20 pages have no price. The block is gone.",
        "Report: https://example.org/reports/2026-W10/index.html",
    ]
    assert "AUTH PLAIN " + base64.b64encode(b"\0kim\0h@/#%41:").decode() in mail.commands


def test_site_text_is_no_mention_or_link_anywhere(mail, hooks, report, tmp_path, monkeypatch):
    for name, value in {"SLACK": SLACK, "TEAMS": TEAMS, "MAIL_PASSWORD": "x"}.items():
        monkeypatch.setenv(name, value)
    workspace = workspace_with(
        tmp_path, "$SLACK", "${TEAMS}", hooks.address, mail.address, f"{mail.address}&format=html"
    )
    alerts = [alert(cause=HOSTILE), alert("<!here>@evil.example")]
    workspace.notify(replace(report, alerts=alerts, doubts=[{"host": "b.example", "kind": "drift", "text": HOSTILE}]))
    (slack_path, slack), (teams_path, teams), (_, hook) = hooks.received
    assert (slack_path, "sig=hunter2" in teams_path) == ("/services/T000/B000/hunter2", True)
    card = teams["attachments"][0]["content"]
    assert (slack["mrkdwn"], "entities" in card["msteams"]) == (False, False)
    mails = [message.get_body(("html", "plain")).get_content().replace("<br/>", "") for message in mail.messages]
    for text in [texts(slack), texts(card["body"]), texts(hook), *mails]:
        assert (text.count("everyone"), text.count("general")) == (2, 2)
        assert not re.search(
            r"[@<\[#]|://|evil\\?\.|www\\?\.|10\\?\.1|tel:|&(amp;)?commat", re.sub("#\\w{6}\\b", "", text)
        )


def test_the_same_news_is_sent_once(hooks, report, tmp_path):
    workspace = workspace_with(tmp_path, hooks.address)

    def told(week, *alerts, **more):
        hooks.received.clear()
        workspace.notify(replace(report, week=f"2026-W{week}", alerts=alerts, **more))
        return [line.split(". ")[0] for _, body in hooks.received for line in body["message"].split("\n\n")[1:-1]]

    drift = {"doubts": [{"host": "c.example", "kind": "drift", "text": "More pages fail."}]}
    assert told("09") == told("09", alert(state="acknowledged")) == []
    assert told(10, alert()) == ["New: a.example"]
    assert told(10, alert(summary="All 30 pages have no price.")) == []
    assert told(10, alert(), alert("b.example"), **drift) == ["New: b.example", "Needs a look: c.example"]
    assert told(11, alert(state="ongoing"), **drift) == told(12, **drift) == told(10, alert()) == []
    assert told(13, alert()) == ["New: a.example"], "it got worse"
    assert told(14, alert(state="recovered"), **drift) == ["Recovered: a.example", "Needs a look: c.example"]
    assert told(14, alert(state="recovered"), is_stale=True)[0].startswith("No page is from the last eight days")
    assert told(14, is_stale=True) == []
    assert told(15, alert(state="ongoing", since="2026-W15")) == ["Still broken: a.example"]


def test_only_an_address_that_failed_is_tried_again(hooks, report, tmp_path, monkeypatch):
    monkeypatch.setattr(logging.root, "handlers", [logging.StreamHandler(logged := io.StringIO())])
    monkeypatch.setenv("TOKEN", "hunter2")
    workspace = workspace_with(
        tmp_path, f"{hooks.address}/${{TOKEN}}", "${UNSET}", "hunter2://x", f"{hooks.address}/up"
    )
    hooks.down = {"/hunter2"}
    with pytest.raises(WorkbenchError) as failure:
        workspace.notify(report)
    causes = r"address 1 .* HTTP 500\n.*address 2 .* UNSET.*\n.*address 3 is not one.*\nSent the news to 1 address"
    assert re.search(causes, str(failure.value))
    assert "hunter2" not in str(failure.value) + logged.getvalue() + repr(workspace.settings)
    hooks.down = set()
    summary = workspace_with(tmp_path, f"{hooks.address}/up", f"{hooks.address}/${{TOKEN}}").notify(report)
    assert (summary.sent, summary.up_to_date, [path for path, _ in hooks.received]) == (1, 1, ["/up", "/hunter2"])
    assert re.fullmatch(r"([0-9a-f]{24}\n)+", (tmp_path / ".notified").read_text())


def test_past_ten_pieces_of_news_only_the_hosts_are_named(hooks, report, tmp_path):
    workspace_with(tmp_path, hooks.address).notify(replace(report, alerts=[alert(f"{n}.example") for n in range(12)]))
    message = hooks.received[0][1]["message"]
    assert (message.count("New: "), "More news of 10.example and 11.example." in message) == (10, True)


def test_a_webhook_keeps_its_own_parameter(hooks, report, tmp_path, monkeypatch):
    monkeypatch.setenv("TOKEN", "a&b")
    workspace_with(tmp_path, f"{hooks.address}/hook?-token=${{TOKEN}}").notify(report)
    assert hooks.received[0][0] == "/hook?token=a%26b"


def test_what_is_missing_is_named(report, tmp_path, monkeypatch):
    with pytest.raises(WorkbenchError, match=r"add addresses .* under \[notify\]"):
        Workspace(tmp_path).notify(report)
    monkeypatch.setitem(sys.modules, "apprise", None)
    with pytest.raises(WorkbenchError, match=r"pip install '.\[notify\]'"):
        workspace_with(tmp_path, "json://127.0.0.1").notify(report)


def test_the_command_fails_and_leaves_the_report(cli, demo_workspace, hooks, tmp_path):
    folder = shutil.copytree(demo_workspace, tmp_path / "demo", ignore=shutil.ignore_patterns("reports"))
    with (folder / "workbench.toml").open("a") as settings:
        settings.write(f'\n[notify]\naddresses = ["{hooks.address}/hunter2", "{hooks.address}/up"]')
    hooks.down = {"/hunter2"}
    result = cli("report", "--notify", "--fail-on-alert", "-w", folder)
    assert (result.returncode, "HTTP 500" in result.stderr, "hunter2" in result.stderr) == (1, True, False)
    assert "broke this week" in Path(result.stdout.strip()).read_text("utf-8")
    assert "New: " in hooks.received[0][1]["message"]
