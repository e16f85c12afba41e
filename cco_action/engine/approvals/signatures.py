"""Approvals signed with an SSH key, and carried in a commit's trailer."""

import os
import re
import shutil
import subprocess
import tempfile
import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path

from cco_action.engine.approvals.ids import Approver
from cco_action.errors import CcoError
from cco_action.text import decode

NAMESPACE = "cco-approval"
MAX_SIGNATURES = 50
_VALUE = re.compile(r"([0-9a-f]{40}) v1 ([A-Za-z0-9+/=]{1,16000})")


def require_key(key: str) -> None:
    if not os.path.isfile(key):
        raise CcoError(
            "bad_key",
            f"There is no key file {key}.",
            "Give --key an SSH private key, such as ~/.ssh/id_ed25519.",
        )


def sign(approval_id: str, key: str) -> str:
    """The trailer's value. ssh-keygen asks for a passphrase on the terminal itself."""
    done = _ssh_keygen("sign", "-f", os.path.abspath(key), "-n", NAMESPACE, message=approval_id)
    if done.returncode:
        said = " ".join(decode(done.stderr).split())
        raise CcoError(
            "bad_key", f"ssh-keygen could not sign with {key}: {said}", "Give --key an SSH private key."
        )
    body = "".join(line for line in decode(done.stdout).split("\n") if not line.startswith("-"))
    return f"{approval_id} v1 {body}"


def signers(approval_id: str, values: Sequence[str], allowed: Sequence[str]) -> Iterator[Approver]:
    """Those among these allowed_signers lines who signed this id in one of the trailers' values."""
    parsed = (_VALUE.fullmatch(value) for value in dict.fromkeys(reversed(values)))
    bodies = [found[2] for found in parsed if found and found[1] == approval_id][:MAX_SIGNATURES]
    if not bodies or not allowed:
        return
    with tempfile.TemporaryDirectory(prefix="cco-") as folder:
        keys, signature = Path(folder, "signers"), Path(folder, "signature")
        keys.write_text("".join(f"{line}\n" for line in allowed), encoding="utf-8")
        files = ("-f", str(keys), "-s", str(signature))

        def is_by(name: str) -> bool:
            return not _ssh_keygen(
                "verify", *files, "-I", name, "-n", NAMESPACE, message=approval_id
            ).returncode

        for body in bodies:
            signature.write_text(_armored(body))
            candidates = decode(_ssh_keygen("find-principals", *files).stdout).splitlines()
            if names := list(filter(is_by, _with_other_names(candidates, allowed))):
                yield Approver(names)


def signer_names(allowed: Sequence[str]) -> set[str]:
    """Every name in approvers.ssh, in lower case, as an area's approvers are."""
    return {name.lower() for line in allowed for name in names_on(line)}


def names_on(line: str) -> list[str]:
    """Of one allowed_signers line."""
    return line.split()[0].strip('"').split(",")


def _with_other_names(names: Sequence[str], allowed: Sequence[str]) -> list[str]:
    """ssh-keygen gives the names on only the first line that has a key, and the key may stand on several."""
    keys = {
        word
        for line in allowed
        if set(names) & set(names_on(line))
        for word in line.split()
        if word.startswith("AAAA")
    }
    others = (name for line in allowed if not keys.isdisjoint(line.split()) for name in names_on(line))
    return list(dict.fromkeys([*names, *others]))


def _armored(body: str) -> str:
    lines = ["-----BEGIN SSH SIGNATURE-----", *textwrap.wrap(body, 70), "-----END SSH SIGNATURE-----"]
    return "".join(f"{line}\n" for line in lines)


def _ssh_keygen(operation: str, *args: str, message: str = "") -> "subprocess.CompletedProcess[bytes]":
    # A git server may give its hooks next to no PATH.
    program = shutil.which("ssh-keygen") or shutil.which("ssh-keygen", path=f"/usr/local/bin:{os.defpath}")
    if not program:
        raise CcoError(
            "ssh_keygen_missing",
            "Signed approvals need ssh-keygen, which was not found.",
            "Install OpenSSH's client.",
        )
    return subprocess.run([program, "-Y", operation, *args], input=message.encode(), capture_output=True)
