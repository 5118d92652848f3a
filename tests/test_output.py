import io
import json

from workbench.output import replacing, write_jsonl


def test_json_lines_hold_nothing_that_a_terminal_obeys():
    row, file = {"title": "Café \x1b\x7f\x9b31m\x9d\u2066\u202e\u2028"}, io.StringIO()
    write_jsonl([row], file)
    assert file.getvalue() == '{"title":"Café \\u001b\\u007f\\u009b31m\\u009d\\u2066\\u202e\\u2028"}\n'
    assert json.loads(file.getvalue()) == row


def test_a_replaced_file_keeps_its_permissions(tmp_path):
    (path := tmp_path / "private.toml").touch(0o600)
    with replacing(path) as temporary:
        temporary.write_text("new")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o600)
