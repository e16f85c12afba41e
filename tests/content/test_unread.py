"""Test files that cco has no reader for, and snapshots."""

import pytest
from support.languages import outcome, reading

SCRIPT, SNAPSHOT, GOLDEN = (
    "e2e/test_checkout",
    "web/__snapshots__/cart.test.ts.snap",
    "go/testdata/receipt.golden",
)
FIRST, SECOND = 'assert "shop total 1 3" "4"\n', '[ "$(shop total)" = 0 ]\n'
FILES = {
    SCRIPT: f"#!/bin/bash\nsetup\n{FIRST}{SECOND}",
    SNAPSHOT: "exports[`adds 1`] = `Due: 4`;\n",
    GOLDEN: "Due: 4\n",
    "web/cart.test.ts": "import { receipt } from './cart'\nit('adds', () => expect(receipt()).toMatchSnapshot())",
    "web/cart.ts": "export function receipt() { return 4 }\nexport function fee() { return 4 }",
    "tests/smoke.py": "assert shop.total() == 4\n",
}


def edit(path, old, new):
    assert old in FILES[path]
    return {path: FILES[path].replace(old, new)}


RECEIPT, FEE = (
    edit("web/cart.ts", f"{name}() {{ return 4", f"{name}() {{ return 5") for name in ("receipt", "fee")
)


@pytest.mark.parametrize(("change", "expected"), [
    ({SCRIPT: None}, ["test_removed"]),
    ({SCRIPT: None} | FEE, ["test_removed?"]),
    ({SCRIPT: None, "e2e/shop/test_checkout": FILES[SCRIPT]}, []),
    ({SCRIPT: None, "e2e/test_shop.sh": FILES[SCRIPT] + "echo done\n"}, []),
    ({SCRIPT: None, "old/checkout": FILES[SCRIPT]}, ["test_removed?"]),
    (edit(SCRIPT, SECOND, ""), ["assertion_weakened"]),
    (edit(SCRIPT, FIRST, f"# {FIRST}"), ["assertion_weakened"]),
    (edit(SCRIPT, '"4"', '"4" || true'), ["assertion_weakened"]),
    (edit(SCRIPT, SECOND, "") | FEE, ["assertion_weakened?"]),
    (edit(SCRIPT, "setup", "exit 0"), ["test_skipped"]),
    (edit(SCRIPT, "setup", "prepare"), []),
    (edit(SCRIPT, FIRST, "  " + FIRST.replace('"', "'")), []),
    (edit(SCRIPT, SECOND, "") | {"e2e/test_empty": SECOND}, []),
    ({"tests/smoke.py": "shop.total()\n"}, ["assertion_weakened"]),
    (edit(SNAPSHOT, "4", "5"), ["expectation_changed"]),
    (edit(SNAPSHOT, "4", "5") | RECEIPT, []),
    (edit(SNAPSHOT, "4", "5") | FEE, ["expectation_changed?"]),
    (edit(SNAPSHOT, ";\n", ";\n\nexports[`empty 1`] = `Due: 0`;\n"), []),
    (edit(GOLDEN, "4", "5"), ["expectation_changed"]),
    (edit(GOLDEN, "4", "5") | {"README.md": "Fees.\n"}, ["expectation_changed"]),
    (edit(GOLDEN, "\n", "\r\n"), []),
])  # fmt: skip
def test_by_lines(change, expected):
    assert outcome(FILES, change) == expected


def test_the_account_names_what_was_not_read():
    assert reading(FILES, edit(SCRIPT, "setup", "prepare")).account.unread == [SCRIPT]
    assert reading(FILES, FEE).account is None
