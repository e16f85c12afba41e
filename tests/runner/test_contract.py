"""Reading a contract file."""

import pytest

from cco_action.errors import CcoError
from cco_action.runner.contract import read_contract


@pytest.mark.parametrize(
    ("text", "named"),
    [
        (None, "cannot be read"),
        ("", "goal"),
        ("goal: [", "contract.yaml"),
        ("goal: ' '\nallowed_files: [src/]", "goal"),
        ("goal: x", "allowed_files"),
        ("goal: x\nallowed_files:", "allowed_files"),
        ("goal: x\nallowed_files: []", "allowed_files"),
        ("goal: x\nallowed_files: ['!src/']", "allowed_files"),
        ("goal: x\nallowed_files: [../x]", "../x"),
        ("goal: x\nallowed_files: [src/]\nverify_command: [make test]", "verify_command"),
        ("version: 2\ngoal: x\nallowed_files: [src/]", "version"),
    ],
)
def test_a_bad_contract_is_named(tmp_path, text, named):
    path = tmp_path / "contract.yaml"
    if text is not None:
        path.write_text(text)
    with pytest.raises(CcoError) as caught:
        read_contract(str(path))
    assert caught.value.kind == "contract_invalid"
    assert named in str(caught.value)
    assert caught.value.fix
