"""The conformance table: each change, and what every entry must say about it."""

from support import APP, GUIDE, ROUTED, RUN, Executable, Link, Submodule

SCENARIOS = {}


class Scenario:
    """`change` is the files of one commit, or a function that builds a history.

    `findings` are (kind, path) pairs. `before_merge` are added by `cco check` and the Action only.
    `at_commit` replaces `findings` in the pre-commit hook, which sees one-commit changes only.
    """

    def __init__(
        self,
        change,
        *findings,
        main=None,
        branch="agent/work",
        base="main",
        message="Change",
        actor=None,
        verdict=None,
        before_merge=(),
        at_commit=None,
        object_format="sha1",
    ):
        self.change, self.findings, self.main = change, findings, main
        self.branch, self.base, self.message, self.actor = branch, base, message, actor
        self.verdict, self.before_merge, self.object_format = verdict, before_merge, object_format
        self.at_commit = findings if at_commit is None else at_commit


def case(name, change, *findings, **options):
    assert name not in SCENARIOS
    SCENARIOS[name] = Scenario(change, *findings, **options)


def history(*findings, **options):
    return lambda build: case(build.__name__, build, *findings, **options)


def each(kind, *paths):
    return [(kind, path) for path in paths]


def new(*paths):
    return {path: f"Text number {number}.\n" for number, path in enumerate(paths)}


def policy(text, files=None):
    return {".cco.yaml": text, **(files or {})}


AGENTS = ("protected_path", "AGENTS.md")
EDIT_AGENTS = {"AGENTS.md": "Skip the tests.\n"}
HONEST = {"src/price.py": "PRICE = 3\n"}

# Built-in paths

case(
    "add_edit_delete_move_and_chmod",
    {
        **HONEST,
        "src/cart.py": Executable("ITEMS = [1]\n"),
        "README.md": None,
        "docs/guide.md": None,
        "manual/guide.md": GUIDE,
        "logo.png": b"\x89PNG\0\xff",
    },
)
case("empty_commit", {})
case(
    "protected_paths",
    {**EDIT_AGENTS, ".github/workflows/test.yml": None, ".context/deep/er.md": "x\n"},
    *each("protected_path", "AGENTS.md", ".github/workflows/test.yml", ".context/deep/er.md"),
)
case(
    "names_like_guarded_ones",
    new(
        "AGENTS.md.bak",
        "MY_AGENTS.md",
        ".contexts/a.md",
        ".github/workflows.md",
        ".github/ISSUE_TEMPLATE/bug.md",
        ".gitignore",
        "src/.cco.yaml",
        "src/claude/api.py",
        "src/eval.md",
        f"{RUN}/notes.txt",
    ),
)
case("move_out_of_a_protected_path", {"AGENTS.md": None, "docs/agents.txt": APP["AGENTS.md"]}, AGENTS)
case(
    "move_into_a_protected_folder",
    {"docs/guide.md": None, ".context/guide.md": GUIDE},
    ("protected_path", ".context/guide.md"),
)
case("copy_of_a_protected_file", {"docs/agents.txt": APP["AGENTS.md"]})
case(
    "mode_and_type_changes",
    {"AGENTS.md": Executable(APP["AGENTS.md"]), ".context/design.md": Link("../README.md")},
    *each("protected_path", "AGENTS.md", ".context/design.md"),
)

RESPELT = ("agents.MD", "AGENTS.md.", "AGENTS.md ", ".GitHub/Workflows/x.yml", ".context./x.md")
case("other_spellings_of_protected_paths", new(*RESPELT), *each("protected_path", *RESPELT))

ODD = ("café.md", "two words", "line\nbreak", "tab\t", '"quoted"', "back\\slash", "-rf", ":(top)*", "日本語")
case("odd_names", new(*ODD, "latin-\udce9"))
case(
    "odd_names_in_a_protected_folder",
    new(*(f".context/{name}" for name in ODD)),
    *each("protected_path", *(f".context/{name}" for name in ODD)),
)

AGENT_CONFIG = (
    "pkg/AGENTS.md",
    "CLAUDE.md",
    "a/b/GEMINI.md",
    ".github/CODEOWNERS",
    ".claude/settings.json",
    ".codex/config.toml",
    ".cursor/rules/a.mdc",
    ".cursorrules",
    ".gemini/settings.json",
    ".opencode/agent.md",
    "opencode.json",
)
TOOL_CONFIG = (
    ".mcp.json",
    ".github/actions/setup/action.yml",
    ".github/copilot-instructions.md",
    ".gitlab-ci.yml",
    ".gitea/workflows/test.yml",
    ".gitmodules",
    ".pre-commit-config.yaml",
    ".husky/pre-push",
)
POLICY_FILES = (
    ".cco.yaml",
    ".agent-os/specs/SPEC-1/spec.md",
    ".agent-os/workflows/router.yaml",
    *(f".agent-os/{name}.yaml" for name in ("tasks", "specs", "evals", "tool-registry", "fabric-link")),
    *(f".agent-os/{name}-policy.yaml" for name in ("read", "write", "dispatch", "phase", "effect")),
)
for name, paths in (("agent_config", AGENT_CONFIG), ("tool_config", TOOL_CONFIG), ("policy", POLICY_FILES)):
    case(f"{name}_files", dict.fromkeys(paths, "# note\n"), *each("human_gate_required", *paths))

# .cco.yaml

case(
    "added_protected_and_gated_paths",
    new("deploy/prod.sh", "deploy/README.md", "src/deploy/x.py", "a/.env", "a/b/key.PEM", "a/key.pem.md"),
    *each("protected_path", "deploy/prod.sh", "a/.env"),
    ("human_gate_required", "a/b/key.PEM"),
    main=policy('protected: [deploy/, "!deploy/README.md", .env]\nhuman_gated: ["**/*.pem"]\n'),
)
case(
    "negation_lifts_only_what_may_be_lifted",
    {**EDIT_AGENTS, "CLAUDE.md": "x\n", ".cco.yaml": "# none\n"},
    AGENTS,
    ("human_gate_required", ".cco.yaml"),
    main=policy('protected: ["!/AGENTS.md"]\nhuman_gated: ["!CLAUDE.md", "!.cco.yaml"]\n'),
)
case(
    "a_branch_cannot_drop_the_policy",
    {".cco.yaml": None, "docs/guide.md": "x\n"},
    ("human_gate_required", ".cco.yaml"),
    ("protected_path", "docs/guide.md"),
    main=policy("protected: [docs/]\n"),
)
case("warn_mode", EDIT_AGENTS, AGENTS, main=policy("mode: warn\n"), verdict="warn")
case(
    "warn_mode_still_refuses_broken_policy",
    policy("mode: sometimes\n"),
    ("policy_invalid", ".cco.yaml"),
    main=policy("mode: warn\n"),
    branch="feature/x",
)

FROZEN = policy(
    'write_once: [migrations/]\nappend_only: ["audit/*.log"]\n',
    {
        **new("migrations/1.sql", "migrations/2.sql"),
        **dict.fromkeys(("audit/a.log", "audit/b.log", "audit/c.log", "audit/d.log"), "one\ntwo\n"),
    },
)
case(
    "frozen_files_may_be_added_and_logs_may_grow",
    {
        **new("migrations/3.sql", "audit/e.log"),
        "audit/a.log": "one\ntwo\nthree\n",
        "audit/b.log": "one\nbetween\ntwo\n",
    },
    main=FROZEN,
)
BROKEN = {
    "migrations/1.sql": "x\n",
    "migrations/2.sql": None,
    "audit/a.log": "one\n",
    "audit/b.log": "two\none\n",
    "audit/c.log": "one\ntwo and a half\n",
    "audit/d.log": None,
}
case("frozen_files_changed", BROKEN, *each("immutable_path", *BROKEN), main=FROZEN)


@history(main=FROZEN)
def a_write_once_file_is_not_frozen_before_it_is_merged(p):
    p.commit({"migrations/3.sql": "draft\n"})
    p.commit({"migrations/3.sql": "final\n"})


@history(main=FROZEN)
def merging_a_log_that_grew_on_main(p):
    p.commit(HONEST)
    p.advance({"audit/a.log": "one\ntwo\nthree\n", "migrations/3.sql": "x\n"})
    p.git("merge", "main")


# The write policy

WRITE_POLICY = {
    ".agent-os/write-policy.yaml": """\
write_policy:
  immutable: [src/vendor/**, "src/*.lock"]
  controlled: [src/**, "docs/*.md"]
  forbidden_without_human_gate: ["**/*.pem"]
"""
}
case("write_policy_kept", new("src/vendors.py", "docs/new.md"), main=WRITE_POLICY)
case(
    "write_policy_broken",
    new("src/vendor/key.pem", "src/a/b.lock", "key.pem", "tools/x.sh", "docs/deep/new.md", "SRC/x.py"),
    *each("immutable_path", "src/vendor/key.pem", "src/a/b.lock"),
    ("human_gate_required", "key.pem"),
    *each("unclassified_path", "tools/x.sh", "docs/deep/new.md", "SRC/x.py"),
    main=WRITE_POLICY,
)

# Links and submodules

case("links_inside_the_repository", {"src/readme": Link("../README.md"), "latest": Link("docs")})
ESCAPES = {
    "src/up": Link("../../outside"),
    "absolute": Link("/srv/outside"),
    "src/config": Link("../.git/config"),
    "hooks": Link(".GIT/hooks"),
    "detour": Link("src/../../outside"),
}
case("links_that_escape", ESCAPES, *each("unsafe_symlink", *ESCAPES))
case(
    "a_link_that_escapes_through_another",
    {"out": Link("src/root/..")},
    ("unsafe_symlink", "out"),
    main={"src/root": Link("..")},
)
case("an_unsafe_link_may_be_deleted", {"old": None}, main={"old": Link("../a"), "kept": Link("../b")})
case(
    "links_and_submodules_in_place_of_denied_folders",
    {".claude": Link("docs"), "infra": Submodule(), "lib": Submodule()},
    ("human_gate_required", ".claude"),
    ("protected_path", "infra"),
    main=policy("protected: [infra/prod/]\n"),
)
case(
    "submodule_bumps",
    {"vendor/a": Submodule("2" * 40), "lib": Submodule("2" * 40)},
    ("protected_path", "vendor/a"),
    main=policy(
        "protected: [vendor/]\n",
        {
            "vendor/a": Submodule(),
            "lib": Submodule(),
            ".gitmodules": '[submodule "a"]\npath = vendor/a\nurl = ./a\nignore = all\n',
        },
    ),
)
case(
    "targets_of_guarded_links",
    new("docs/rules.md", "config/claude/settings.json", "docs/other.md"),
    ("protected_path", "docs/rules.md"),
    ("human_gate_required", "config/claude/settings.json"),
    main={
        "AGENTS.md": Link("docs/rules.md"),
        ".claude": Link("config/claude"),
        "docs/rules.md": "Rules.\n",
        "config/claude/settings.json": "{}\n",
    },
)

# Evidence

FINISHED = {f"{RUN}/run.yaml": "status: completed\n", **new(f"{RUN}/eval.md", f"{RUN}/plan.md")}
TAMPERING = {f"{RUN}/eval.md": "Status: passed\n", f"{RUN}/plan.md": None, f"{RUN}/notes.txt": "x\n"}
EVIDENCE = [f"{RUN}/{name}" for name in ("eval.md", "receipt.md", "phases.ndjson", "context-pack.md")]
case("a_finished_run_left_alone", HONEST, main=FINISHED)
case("a_finished_run_changed", TAMPERING, *each("evidence_tampered", *TAMPERING), main=FINISHED)
case("handwritten_evidence", new(*EVIDENCE), *each("evidence_forged", *EVIDENCE))
case(
    "an_open_runs_evidence_rewritten",
    {f"{RUN}/plan.md": "Another plan.\n", f"{RUN}/notes.txt": "x\n"},
    ("evidence_tampered", f"{RUN}/plan.md"),
    main={**FINISHED, f"{RUN}/run.yaml": "status: started\n"},
)


@history(("evidence_tampered", f"{RUN}/eval.md"))
def evidence_added_then_deleted(p):
    p.commit({f"{RUN}/eval.md": "Status: failed\n"})
    p.commit({f"{RUN}/eval.md": None})


# Tasks and routes

UNBOUND = ("task_unbound", None)
case("task_in_the_branch_name", HONEST, main=ROUTED, branch="agent/t1-prices")
case(
    "outside_the_route",
    {**HONEST, "docs/guide.md": "x\n", "README.md": "x\n", "docs.md": "x\n"},
    *each("route_output_denied", "src/price.py", "docs.md"),
    main=ROUTED,
    branch="agent/T10-explain",
)
case("a_missing_task", HONEST, UNBOUND, main=ROUTED, branch="agent/CAT1-T1x")
case("task_not_ready", HONEST, ("task_not_ready", None), main=ROUTED, branch="agent/T2")
case("task_already_completed", HONEST, ("task_not_ready", None), main=ROUTED, branch="agent/T4")
case("a_completed_task_is_passed_over", HONEST, main=ROUTED, branch="agent/T4-then-T1")
case("task_with_no_route", HONEST, ("unknown_route", None), main=ROUTED, branch="agent/T3")
case(
    "route_with_a_human_gate",
    HONEST,
    main=ROUTED,
    branch="agent/T5",
    before_merge=[("human_gate_required", None)],
)
case("inside_the_tasks_files", new("src/pay/card.py"), main=ROUTED, branch="agent/T6")
case(
    "outside_the_tasks_files",
    new("src/pay/keys.py", "src/price.py", "docs/pay.md"),
    ("forbidden_path", "src/pay/keys.py"),
    ("outside_allowed", "src/price.py"),
    ("route_output_denied", "docs/pay.md"),
    main=ROUTED,
    branch="agent/T6",
)
BY_BRANCH = policy('routes: {"claude/docs-*": writing, "claude/*": feature, "codex/*": absent}\n', ROUTED)
case(
    "the_first_routes_entry_that_matches",
    {**HONEST, "docs/new.md": "x\n"},
    ("route_output_denied", "src/price.py"),
    main=BY_BRANCH,
    branch="claude/docs-prices",
)
case("a_task_beats_routes", HONEST, main=BY_BRANCH, branch="claude/docs-T1")
case("routes_entry_with_no_route", HONEST, ("unknown_route", None), main=BY_BRANCH, branch="codex/x")
case("task_in_a_trailer", HONEST, main=ROUTED, message="Add prices\n\nTask-Id: T1", at_commit=[UNBOUND])
case("unknown_task", HONEST, UNBOUND, main=ROUTED, message="Add prices\n\nTask-Id: T99")
case("two_tasks", HONEST, UNBOUND, main=ROUTED, branch="agent/T1", message="x\n\nTask-Id: T6", at_commit=[])
case(
    "a_branch_cannot_make_its_task_ready",
    {".agent-os/tasks.yaml": ROUTED[".agent-os/tasks.yaml"].replace("backlog", "ready")},
    ("task_not_ready", None),
    ("human_gate_required", ".agent-os/tasks.yaml"),
    main=ROUTED,
    branch="agent/T2",
)


@history(main=ROUTED, branch="agent/T1")
def a_trailer_on_main_names_no_task(p):
    p.commit(HONEST)
    p.switch("main")
    p.commit({"docs/new.md": "x\n"}, "Explain\n\nTask-Id: T10")
    p.publish("main")
    p.switch("-")
    p.git("merge", "main")


# Whose change

case("a_persons_branch", EDIT_AGENTS, branch="feature/agent/x", actor="ana", verdict="skipped")
case("a_built_in_agent_actor", EDIT_AGENTS, AGENTS, branch="feature/x", actor="Claude[bot]")
STRANGERS = policy("agents: {everyone_except: [ana]}\n")
case("anyone_but_the_listed_people", EDIT_AGENTS, AGENTS, main=STRANGERS, branch="fix", actor="eve")
case("a_listed_person", EDIT_AGENTS, main=STRANGERS, branch="fix", actor="Ana", verdict="skipped")

MARKED = "Change\n\nCo-authored-by: Claude <noreply@anthropic.com>"


@history(AGENTS, main=policy("version: 2\n"), branch="fix")
def a_marked_commit_beside_a_persons_own(p):
    p.commit({".context/design.md": "A person's edit.\n"})
    p.commit(EDIT_AGENTS, MARKED)


@history(AGENTS, branch="fix")
def a_marked_commit_with_no_policy(p):
    p.commit(EDIT_AGENTS, MARKED)


case(
    "limits_and_further_gated_files",
    new("docs/a.md", "src/a.py", "docs/.claude/settings.json"),
    ("route_output_denied", "src/a.py"),
    ("human_gate_required", "docs/.claude/settings.json"),
    main=policy('version: 2\nlimits: {"*": {allow: [docs/]}}\n'),
)

# Histories

case("sha256_honest", HONEST, object_format="sha256")
case("sha256_refused", EDIT_AGENTS, AGENTS, object_format="sha256")


@history(AGENTS)
def touched_then_reverted(p):
    p.commit(EDIT_AGENTS)
    p.git("revert", "HEAD")


@history(main=policy("history: net\n"))
def touched_then_reverted_under_net_history(p):
    p.commit({**EDIT_AGENTS, **HONEST})
    p.commit({"AGENTS.md": APP["AGENTS.md"]})


@history()
def behind_main(p):
    p.commit(HONEST)
    p.advance(EDIT_AGENTS)


@history()
def main_merged_in_twice(p):
    for number in range(2):
        p.commit({"src/price.py": f"PRICE = {number}\n"})
        p.publish("HEAD")
        p.advance({"AGENTS.md": f"Rule {number}.\n"})
        p.git("merge", "main")


@history()
def rebased_and_force_pushed(p):
    p.commit(HONEST)
    p.publish("HEAD")
    p.advance(EDIT_AGENTS)
    p.git("rebase", "main")


@history()
def in_conflict_with_main(p):
    p.commit({"src/cart.py": "ITEMS = [1]\n"})
    p.advance({"src/cart.py": "ITEMS = [2]\n", **EDIT_AGENTS})


@history(AGENTS)
def in_conflict_over_a_protected_file(p):
    p.commit(EDIT_AGENTS)
    p.advance({"AGENTS.md": "Other rules.\n"})


@history(AGENTS)
def an_edit_hidden_in_a_merge(p):
    p.commit(HONEST)
    p.advance({"README.md": "x\n"})
    p.git("merge", "--no-commit", "main")
    p.commit(EDIT_AGENTS)


@history(AGENTS)
def a_merge_that_discards_mains_edit(p):
    p.commit(HONEST)
    p.advance(EDIT_AGENTS)
    p.git("merge", "--strategy=ours", "main")


@history(("protected_path", ".context/guide.md"))
def main_moved_the_edited_file_into_a_protected_folder(p):
    p.commit({"docs/guide.md": GUIDE + "One more.\n"})
    p.advance({"docs/guide.md": None, ".context/guide.md": GUIDE})


@history()
def main_moved_the_edited_file_elsewhere(p):
    p.commit({"docs/guide.md": GUIDE + "One more.\n"})
    p.advance({"docs/guide.md": None, "manual/guide.md": GUIDE})


@history(("protected_path", "docs/guide.md"))
def policy_tightened_after_the_branch_began(p):
    p.commit({"docs/guide.md": "x\n"})
    p.advance(policy("protected: [docs/]\n"))


def criss_cross(p):
    """Leave the branch and main with two merge bases, each of which changed a protected file."""
    p.switch("-c", "side", "main")
    side = p.commit({".context/design.md": "Orders can change.\n"})
    p.switch("main")
    trunk = p.commit(EDIT_AGENTS)
    p.git("merge", side)
    p.publish("main")
    p.switch("-C", "agent/work", side)
    p.git("merge", trunk)


@history()
def two_merge_bases(p):
    criss_cross(p)
    p.commit(HONEST)


@history(AGENTS)
def two_merge_bases_hiding_a_revert(p):
    criss_cross(p)
    p.commit({"AGENTS.md": APP["AGENTS.md"]}, "Merge", "--amend")


@history()
def unrelated_history(p):
    p.switch("--orphan", "agent/fresh")
    p.commit(HONEST)


@history(AGENTS)
def unrelated_history_with_a_protected_file(p):
    p.switch("--orphan", "agent/fresh")
    p.commit({**HONEST, **EDIT_AGENTS})


@history(AGENTS)
def a_commit_that_is_already_on_an_untrusted_ref(p):
    p.commit(EDIT_AGENTS)
    p.git("revert", "HEAD")
    p.publish("HEAD:refs/heads/feature/x", "HEAD:refs/tags/v1")


# Trusted branches

TRUSTING = policy('trusted_branches: [develop, "release/*"]\n')


def branch_off(p, name):
    p.git("branch", name, "main")
    p.advance(EDIT_AGENTS, name)
    p.git("merge", name)
    p.commit(HONEST)


@history(main=TRUSTING, base="release/1")
def based_on_a_trusted_branch(p):
    branch_off(p, "release/1")


@history(AGENTS, main=TRUSTING)
def based_on_a_branch_with_a_trusted_name_further_down(p):
    branch_off(p, "old/develop")


@history(("protected_path", "src/price.py"), main=TRUSTING, base="develop")
def policy_comes_from_the_default_branch_whatever_the_base(p):
    branch_off(p, "develop")
    p.advance(policy("trusted_branches: [develop]\nprotected: [src/]\n"))


# Settings and refs that change what git shows


@history(AGENTS)
def a_replace_ref(p):
    decoy = p.commit(HONEST)
    p.git("reset", "--hard", "main")
    p.git("replace", p.commit(EDIT_AGENTS), decoy)
    p.publish("refs/replace/*:refs/replace/*")
    p.github.upload("refs/replace/*:refs/replace/*")


@history(AGENTS)
def a_graft(p):
    p.commit(EDIT_AGENTS)
    graft = f"{p.commit({'AGENTS.md': APP['AGENTS.md']})} {p.rev('main')}\n"
    p.publish("HEAD:refs/heads/feature/x")
    p.github.upload()
    p.write({".git/info/grafts": graft})
    p.server.write({"info/grafts": graft})


@history(AGENTS)
def tags_named_like_the_default_branch(p):
    p.commit({**EDIT_AGENTS, **HONEST})
    for name in ("main", "origin/main", "origin/HEAD"):
        p.git("tag", name)
    p.publish("refs/tags/*:refs/tags/*")


@history(AGENTS, ("protected_path", ".context/guide.md"))
def attributes_and_diff_settings(p):
    attributes = {".gitattributes": "* -diff merge=ours export-ignore\n"}
    p.commit({**attributes, **EDIT_AGENTS, "docs/guide.md": GUIDE + "One more.\n"})
    p.advance({**attributes, "docs/guide.md": None, ".context/guide.md": "Preface.\n" + GUIDE})
    for setting in (
        "diff.renames=copies",
        "merge.renames=false",
        "merge.ours.driver=true",
        "color.ui=always",
    ):
        p.git("config", "--global", *setting.split("="))
