import pytest

from tests.exploration.cells import Cells
from tests.exploration.shop import page, product, save
from workbench import WorkbenchError, Workspace
from workbench.exploration.triage import Triage, read_answers

pytestmark = pytest.mark.slow

HEADER = "host;decision;answer\r\n"


@pytest.fixture
def workspace(tmp_path):
    pages = [page(number, "5 €", product(number, "5", None), host="euro.example") for number in range(3)]
    pages += [page(number, "$7", product(number, "7", None), host="dollar.example") for number in range(4)]
    pages += [page(number, "€11.00", product(number, "21.00"), host="stale.example") for number in range(2)]
    pages += [page(number, "€8.00", product(number, "8.00"), host="fine.example") for number in range(2)]
    workspace = Workspace(tmp_path)
    workspace.ingest(save(tmp_path, pages), workers=1)
    return workspace


def test_answers_are_applied_together_and_only_under_their_own_code(workspace):
    triage, settings = Triage(workspace), workspace.settings_path.read_text()
    assert triage.decisions[["host", "decision", "suggested", "products"]].values.tolist() == [
        ["dollar.example", "currency", "", 4],
        ["euro.example", "currency", "EUR", 3],
        ["stale.example", "prefer page", "", 2],
    ]
    triage.path.write_text(HEADER + "dollar.example;currency;eur")
    assert "0 of 4 pages tried" in triage.preview()["effect"][0] and "rules out EUR" in triage.preview()["effect"][0]
    earlier = triage.code

    answers = "dollar.example;currency;no\neuro.example;currency;Yes\nstale.example;prefer page;yes\nx.example;y;Grüße"
    triage.path.write_text(HEADER + answers, "cp1252")
    triage.save()
    assert "21.00 EUR to 11.00 EUR" in triage.preview()["effect"][1]
    assert "x.example, y: No such decision" in triage.next_step and f"-p apply {triage.code}" in triage.next_step
    for code in ("", earlier, "true"):
        with pytest.raises(WorkbenchError, match="nothing was applied"):
            triage.apply(code)
    assert workspace.settings_path.read_text() == settings

    code = triage.code
    assert triage.apply(code) == "Applied 2 answers. Their hosts had 5 products waiting for a decision, and now have 0."
    with pytest.raises(WorkbenchError, match="no answer is waiting"):
        Triage(workspace).apply(code)
    prices = workspace.sql("SELECT DISTINCT host, price_minor FROM records WHERE price_trust <> 'disputed' ORDER BY 1")
    assert prices.values.tolist() == [["euro.example", 500], ["fine.example", 800], ["stale.example", 1100]]
    left = Triage(workspace).decisions[["host", "answer"]]
    assert left.values.tolist() == [["dollar.example", "no"], ["x.example", "Grüße"]]


def test_a_wrong_code_fails_the_command(workspace, cli):
    (workspace.path / "decisions.csv").write_text(f"{HEADER}euro.example;currency;yes")
    result = cli("run", "triage", "-p", "apply", "000000", "-w", workspace.path)
    assert result.returncode and "is not the code of the answers" in result.stderr
    assert not workspace.settings.sites


def test_the_notebook_takes_an_analysts_edits(workspace):
    cells = Cells(
        "triage",
        workspace,
        ("= triage.decisions", "= triage.decisions.query(\"host != 'stale.example'\")"),
        ('sort_values("products", ascending', 'sort_values("host", ascending'),
    )
    assert cells.column("currencies =") == ["euro.example", "dollar.example"]
    assert "stale.example" not in cells.text and "stale.example" in cells.names["triage"].path.read_text("utf-8")


def test_the_file_is_read_as_people_type_it(tmp_path):
    path = tmp_path / "decisions.csv"
    path.write_text("Answer , Host ,Decision,Until\nEUR,WWW.Euro.example,Currency")
    assert list(read_answers(path)) == [("euro.example", "currency")]
    path.write_text("answer,host,decision,until\nEUR,,euro.example,currency")
    with pytest.raises(WorkbenchError, match=r"line 2.*a comma too many"):
        read_answers(path)


def test_one_bad_answer_is_named_and_stops_all(workspace):
    triage, settings = Triage(workspace), workspace.settings_path.read_text()
    for bad in ("dollar.example;currency;yes", "dollar.example;currency;EURO", "stale.example;prefer page;perhaps"):
        triage.path.write_text(f"{HEADER}euro.example;currency;yes\n{bad}")
        with pytest.raises(WorkbenchError, match=bad.partition(";")[0]):
            triage.apply(triage.code)
    assert workspace.settings_path.read_text() == settings
