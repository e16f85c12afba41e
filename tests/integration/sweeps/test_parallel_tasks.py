"""Tasks that are done in parallel all merge, by every method."""

import pytest
from support import assert_shows
from support.finished import SHOP, TASKS, Scene, finish


def finish_three(project):
    for task in ("T1", "T2", "T3"):
        project.switch("-C", f"agent/{task}", "main")
        finish(project, task)


THREE = Scene(finish_three)


@pytest.mark.parametrize("method", ["merge", "rebase", "squash"])
def test_three_parallel_tasks_merge_one_after_another(project, tmp_path_factory, method):
    THREE.copy_to(project, tmp_path_factory)
    for task in ("T2", "T1", "T3"):
        branch = f"agent/{task}"
        project.switch(branch)
        if method == "rebase":
            project.git("rebase", "main")
        project.check().expect()
        if (task, method) == ("T3", "merge"):  # the furthest behind; these two entries cost more
            assert_shows(project.push())
            project.action().verdict.expect()
        project.switch("main")
        project.git(
            "merge", {"merge": "--no-ff", "rebase": "--ff-only", "squash": "--squash"}[method], branch
        )
        if method == "squash":
            project.commit()
        if task == "T3":
            assert_shows(project.push(actor="ana"))
        else:
            project.publish("main")
    tasks = SHOP[TASKS].replace("status: ready", "status: completed").replace("in_progress", "completed")
    assert project.server.git("show", f"main:{TASKS}") + "\n" == tasks
    assert len(project.server.git("ls-tree", "main:.agent-os/runs").splitlines()) == 3
