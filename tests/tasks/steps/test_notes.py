"""What the commands that add one entry print and store."""


def test_markers_and_record_fields(begun):
    for line, marker, ledger, keys in [
        (
            "trace-step --step eval --note n --evidence e",
            "TRACE_OK step=eval status=completed evidence=e",
            "step-events",
            "step note",
        ),
        (
            "phase-task --phase route --status completed --note n",
            "CHECKPOINT_OK phase=route status=completed evidence=",
            "phases",
            "phase note skip_reason",
        ),
        (
            "capability-event --kind mcp --id x --purpose 'a\nb'",
            "CAPABILITY_OK kind=mcp id=x purpose=a",
            "capability-events",
            "capability_event_id kind id purpose",
        ),
        (
            "artifact-assert --kind file_exists --path README.md",
            "EFFECT_OK kind=file_exists target=README.md",
            "effect-assertions",
            "assertion_id kind path expect before_sha json_key capability_event_id",
        ),
    ]:
        lines = begun.cco(*begun.words(line)).ok().stdout.splitlines()
        assert lines[0].startswith(marker) and lines[1] == f"status: {begun.records()[-1]['status']}"
        assert f"ledger: {begun.folder}/{ledger}.ndjson" in lines
        (record,) = begun.records(ledger)
        assert record.keys() == {"task_id", "run_id", "timestamp", "status", "evidence", *keys.split()}
        assert begun.records()[-1]["event_type"] == line.split()[0]
