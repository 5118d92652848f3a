import io
import json

from workbench.output import write_jsonl


def test_json_lines_hold_nothing_that_a_terminal_obeys():
    row, file = {"title": "Café \x1b\x7f\x9b31m\x9d\u2066\u202e\u2028"}, io.StringIO()
    write_jsonl([row], file)
    assert file.getvalue() == '{"title":"Café \\u001b\\u007f\\u009b31m\\u009d\\u2066\\u202e\\u2028"}\n'
    assert json.loads(file.getvalue()) == row
