import pytest

from cco_action.runner.workspace.clone.installed_copy import holds_a_copy, installs_a_local_package


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("pip install .", True),
        (".venv/bin/python -m pip install -q '.[test]'", True),
        ("sh -c 'uv venv && uv pip install -r dev.txt ./core'", True),
        ("pip install -e .", False),
        ("pip install -r ./requirements.txt", False),
        ("sh -c 'pip install pytest && ./configure'", False),
        ("npm ci", False),
    ],
)
def test_commands_that_install_a_local_package(command, expected):
    assert installs_a_local_package([command]) is expected


@pytest.mark.parametrize(
    ("name", "original", "installed", "expected"),
    [
        ("cart.py", "ITEMS = []", "ITEMS = []", True),
        ("cart.py", "ITEMS = []", "ITEMS = {}", False),
        ("__init__.py", "", "", False),
        ("LICENSE", "MIT", "MIT", False),
        ("package.json", "{}", "{}", False),
    ],
)
def test_files_that_count_as_a_copy(tmp_path, name, original, installed, expected):
    (tmp_path / name).write_text(original)
    (tmp_path / "env/lib").mkdir(parents=True)
    (tmp_path / "env/lib" / name).write_text(installed)
    assert holds_a_copy([tmp_path / "env"], [tmp_path / name]) is expected
