"""route-task."""


def test_route_task(fresh):
    routed = fresh.ask("route-task --task-id T001").ok()
    assert (routed["status"], routed["eval_profile"], routed["allowed_outputs"]) == (
        "routed",
        "quick",
        ["src/"],
    )
    unrouted = fresh.ask("route-task --task-type survey")
    assert (unrouted.code, unrouted["status"]) == (1, "human_triage_required")
    fresh.ask("route-task --task-type survey --allow-unrouted").ok()
