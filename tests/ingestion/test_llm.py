import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.extraction.pages import FETCHED_AT, URL, codes, offer, product, written
from workbench import Workspace
from workbench.errors import SettingsError
from workbench.extraction.pipeline import gather, resolve
from workbench.ingestion import llm
from workbench.ingestion.llm import forget_answers, language_model
from workbench.model.page import Page
from workbench.settings import Settings

KEY = "secret-key-1"
PROSE = "This cap is yours for one payment of 1,299.50 in EUR-land, made by Tarnby.</p><p>Write to kim@shop.example."
ANSWER = {
    "title": "Field Cap",
    "price": "1,299.50",
    "currency": None,
    "sku": "ZZ-9",
    "brand": "Tarnby",
    "availability": None,
}


class Vendor(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        server.requests.append(
            (self.path, self.headers, json.loads(self.rfile.read(int(self.headers["content-length"]))))
        )
        text, status = json.dumps(server.answer), server.statuses.pop(0) if server.statuses else server.status
        if status != 200:
            reply = {"error": {"message": server.complaint}}
        elif self.path == "/v1/messages":
            content = [{"type": "thinking", "thinking": "..."}, {"type": "text", "text": text}]
            reply = {"stop_reason": server.ending or "end_turn", "content": content}
        else:
            reply = {"choices": [{"finish_reason": server.ending or "stop", "message": {"content": text}}]}
        self.send_response(status)
        self.send_header("retry-after", server.retry_after)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def vendor(monkeypatch):
    monkeypatch.setenv("MODEL_KEY", KEY)
    with ThreadingHTTPServer(("127.0.0.1", 0), Vendor) as server:
        server.requests, server.answer, server.status, server.ending = [], ANSWER, 200, None
        server.statuses, server.complaint, server.retry_after = [], "No.", "0"
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def html(markup=None, prose=PROSE):
    return f"<main><h1>Field Cap</h1><p>{prose}</p></main>{written(markup or product())}"


def ask(base_url, folder, page=None, provider="openai", run="run", **more):
    table = {"provider": provider, "model": "small", "base_url": base_url, "api_key_env": "MODEL_KEY"} | more
    settings = Settings.checked({"llm": table, "defaults": {"currency": "EUR"}}, "test")
    (evidence,) = gather(
        Page((page or html()).encode(), FETCHED_AT, URL), settings, language_model(settings, folder, run)
    )
    return resolve(evidence, settings.defaults).summary


@pytest.mark.parametrize(
    ("provider", "path", "header", "schema_at"),
    [
        ("anthropic", "/v1/messages", "x-api-key", ["output_config", "format", "schema"]),
        ("openai", "/v1/chat/completions", "authorization", ["response_format", "json_schema", "schema"]),
    ],
)
def test_the_model_fills_gaps_with_what_the_page_says(vendor, tmp_path, provider, path, header, schema_at):
    found = ask(vendor.url, tmp_path, provider=provider)
    assert (found.price, found.field_sources["price"], found.brand, found.sku) == ("1299.50", "llm", "Tarnby", None)
    ((asked_path, headers, body),) = vendor.requests
    assert (asked_path, headers[header].endswith(KEY)) == (path, True)
    assert "kim@" not in json.dumps(body) and "<p>" not in json.dumps(body) and "temperature" not in body
    assert body[schema_at[0]][schema_at[1]][schema_at[2]]["additionalProperties"] is False
    assert not [file for file in tmp_path.rglob("*.*") if KEY in file.read_text()]


@pytest.mark.parametrize("price", ["99.50", "1,299", "299.50", "45.00", 1299.5])
def test_a_price_that_the_page_does_not_hold_is_dropped(vendor, tmp_path, price):
    vendor.answer = ANSWER | {"price": price}
    assert ask(vendor.url, tmp_path).price is None


def test_it_is_the_last_resort_and_off_by_default(vendor, tmp_path):
    assert ask(vendor.url, tmp_path, html(product(offers=offer()))).price == "20.00"
    assert ask(vendor.url, tmp_path, "<h1>About us</h1>").status == "no_product"
    assert (vendor.requests, language_model(Settings(), tmp_path, "run")) == ([], None)


@pytest.mark.parametrize(("title", "status"), [("Field Cap", "ok"), ("Invented Cap", "no_product")])
def test_an_unrecognised_page_needs_a_title_and_a_price(vendor, tmp_path, title, status):
    vendor.answer = ANSWER | {"title": title}
    assert ask(vendor.url, tmp_path, f"<h1>Field Cap</h1><p>{PROSE}</p>").status == status


def test_answers_are_cached_until_forgotten(vendor, tmp_path):
    assert ask(vendor.url, tmp_path) == ask(vendor.url, tmp_path, run="later")
    assert (len(vendor.requests), forget_answers(tmp_path, "other.example"), forget_answers(tmp_path, URL)) == (1, 0, 1)


@pytest.mark.parametrize(
    ("status", "ending", "calls"), [(503, None, 9), (401, None, 3), (400, None, 5), (200, "length", 5)]
)
def test_an_outage_costs_only_that_source(vendor, tmp_path, status, ending, calls):
    vendor.status, vendor.ending = status, ending
    found = [ask(vendor.url, tmp_path) for _ in range(5)]
    assert all((each.title, each.price, codes(each)) == ("Field Cap", None, {"llm_unavailable"}) for each in found)
    assert len(vendor.requests) == calls


@pytest.mark.parametrize("status", [429, 529])
def test_a_busy_server_is_asked_again_when_it_says(vendor, tmp_path, monkeypatch, status):
    monkeypatch.setattr(llm.time, "sleep", (pauses := []).append)
    vendor.statuses, vendor.retry_after = [status], "2"
    assert (ask(vendor.url, tmp_path).price, pauses) == ("1299.50", [2])


def test_no_wait_outlasts_the_time_for_an_answer(vendor, tmp_path):
    vendor.statuses, vendor.retry_after = [429], "3600"
    assert (codes(ask(vendor.url, tmp_path)), len(vendor.requests)) == ({"llm_unavailable"}, 1)


def test_only_outages_in_a_row_end_the_asking(vendor, tmp_path):
    vendor.statuses, vendor.retry_after = [529, 200] * 4, "3600"
    prices = [ask(vendor.url, tmp_path, html(prose=f"Lot {n}. {PROSE}")).price for n in range(9)]
    assert prices == [None, "1299.50"] * 4 + ["1299.50"]


@pytest.mark.parametrize(
    ("status", "complaint"),
    [
        (400, "You have reached your specified API usage limits."),
        (400, "Your credit balance is too low."),
        (429, "insufficient_quota"),
    ],
)
def test_a_spent_account_ends_the_asking_and_is_named(vendor, tmp_path, status, complaint):
    vendor.status, vendor.complaint = status, complaint
    found = [ask(vendor.url, tmp_path) for _ in range(3)]
    assert (len(vendor.requests), ["usage limit" in each.warnings[0].message for each in found]) == (1, [True] * 3)


@pytest.mark.parametrize(("base", "path"), [("/v1beta/openai/", "/v1beta/openai"), ("/v1", "/v1"), ("/", "/v1")])
def test_a_compatible_servers_path_is_kept(vendor, tmp_path, base, path):
    ask(vendor.url + base, tmp_path)
    assert vendor.requests[0][0] == f"{path}/chat/completions"


@pytest.mark.parametrize(("provider", "ending"), [("anthropic", "refusal"), ("openai", "content_filter")])
def test_a_refusal_is_kept_as_an_empty_answer(vendor, tmp_path, provider, ending):
    vendor.ending = ending
    found = [ask(vendor.url, tmp_path, provider=provider, run=run) for run in ("first", "second")]
    assert ([(each.price, codes(each)) for each in found], len(vendor.requests)) == ([(None, set())] * 2, 1)


def test_the_cap_on_an_answer_has_the_name_that_the_server_knows(vendor, tmp_path):
    vendor.statuses, vendor.complaint = [400], "Unsupported parameter: use 'max_completion_tokens' instead."
    assert ask(vendor.url, tmp_path).price == "1299.50"
    caps = [{name: value for name, value in body.items() if "tokens" in name} for _, _, body in vendor.requests]
    assert caps == [{"max_tokens": 1024}, {"max_completion_tokens": 1024}]


@pytest.mark.slow
def test_the_cap_holds_across_an_ingests_workers(vendor, tmp_path):
    rows = [{"url": f"{URL}{number}", "html": html(), "fetched_at": "2026-06-15"} for number in range(600)]
    (tmp_path / "pages.jsonl").write_text("\n".join(map(json.dumps, rows)))
    (tmp_path / "workbench.toml").write_text(
        f'[llm]\nprovider="openai"\nmodel="small"\nbase_url="{vendor.url}/v1"\nmax_calls=4'
    )
    workspace = Workspace(tmp_path)
    workspace.ingest(tmp_path / "pages.jsonl", workers=2)
    assert len(vendor.requests) == 4 == len(workspace.sql("SELECT 1 FROM records WHERE field_sources['price'] = 'llm'"))


def test_a_vendors_key_goes_to_no_other_server_unasked(vendor, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    ask(vendor.url, tmp_path, api_key_env=None)
    assert "authorization" not in vendor.requests[0][1]


def test_a_missing_key_is_named(vendor, tmp_path):
    with pytest.raises(SettingsError, match="UNSET_KEY"):
        ask(vendor.url, tmp_path, api_key_env="UNSET_KEY")


@pytest.mark.skipif("WORKBENCH_LLAMA_URL" not in os.environ, reason="opt-in: needs a local llama.cpp server")
def test_a_real_server_answers_in_the_schema(vendor, tmp_path):
    found = ask(os.environ["WORKBENCH_LLAMA_URL"], tmp_path, timeout_seconds=300)
    (cached,) = tmp_path.rglob("*.json")
    assert json.loads(cached.read_text()).keys() == ANSWER.keys()
    assert (found.price in (None, "1299.50"), codes(found)) == (True, set())
