"""The hook entries and their installer."""

# With this variable set, `cco hook pre-commit` gives this answer and refuses. See probe.py.
PROBE_VARIABLE = "CCO_HOOK_PROBE"
PROBE_ANSWER = f"cco: the hook fired. It refuses every commit while {PROBE_VARIABLE} is set."
