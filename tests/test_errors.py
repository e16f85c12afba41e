"""A full disk is called that, whoever meets it."""

import errno
import os
import shutil

import pytest

from cco_action.errors import as_cco_error
from cco_action.git.process import GitFailed

NO_SPACE = OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), "a")


@pytest.mark.parametrize(
    ("error", "kind"),
    [
        (NO_SPACE, "disk_full"),
        (OSError(errno.EDQUOT, os.strerror(errno.EDQUOT)), "disk_full"),
        (shutil.Error([("a", "b", str(NO_SPACE))]), "disk_full"),
        (OSError(errno.EACCES, os.strerror(errno.EACCES)), "io_error"),
        (
            GitFailed("add", 128, "fatal: unable to write loose object file: No space left on device\n"),
            "disk_full",
        ),
        (GitFailed("add", 128, "fatal: sha1 file 'index.lock' write error. Out of diskspace\n"), "disk_full"),
        (
            GitFailed("checkout", 128, "error: unable to write file a\nfatal: unable to checkout\n"),
            "disk_full",
        ),
        (GitFailed("clone", 128, "error: failed to write new configuration file config.lock\n"), "disk_full"),
        (GitFailed("add", 128, "error: unable to write file objects/ab: Permission denied\n"), "git_failed"),
    ],
)
def test_the_kind_and_the_message(error, kind):
    found = as_cco_error(error)
    assert (found.kind, found.cause.startswith("The disk is full")) == (kind, kind == "disk_full")
