"""The files that most tests start from."""

import re

# Long enough for git to follow it through a rename.
GUIDE = "".join(f"Section {number} explains one more part of the shop.\n" for number in range(30))

APP = {
    ".context/design.md": "Orders are immutable.\n",
    ".github/workflows/test.yml": "name: test\n",
    "AGENTS.md": "Run the tests.\n",
    "README.md": "# Shop\n",
    "docs/guide.md": GUIDE,
    "src/cart.py": "ITEMS = []\n",
}

RUN = ".agent-os/runs/RUN-20260301-120000-T900"

ROUTED = {
    ".agent-os/workflows/router.yaml": """\
workflows:
  feature:
    allowed_outputs: [src/, tests/]
  writing:
    allowed_outputs: [docs/, README.md]
  release:
    human_gate: lead_ok
    allowed_outputs: [src/]
""",
    ".agent-os/tasks.yaml": """\
tasks:
  - {id: T1, title: Add prices, type: feature, status: ready}
  - {id: T10, title: Explain prices, type: writing, status: in_progress}
  - {id: T2, title: Add coupons, type: feature, status: backlog}
  - {id: T3, title: Compare shops, type: survey, status: ready}
  - {id: T4, title: Add a cart, type: feature, status: completed}
  - {id: T5, title: Ship it, type: release, status: ready}
  - id: T6
    title: Take payments
    type: feature
    status: ready
    allowed_files: [src/pay/]
    forbidden_files: [src/pay/keys.py]
""",
}

# Characters that no output may hold, and names that try to be more than text.
CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]")
TRICKY_NAMES = (
    "\x1b[2Jclear\x9b",
    "over\rwritten",
    "right\u202eleft",
    "a\n::notice::injected",
    "b ##[notice]injected",
    "c\n# injected",
    "<img src=x>",
    "`<img src=y>`",
    "``[injected](page)",
    "d|e|<img src=z>",
)
