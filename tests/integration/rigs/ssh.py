"""Plain git and gitolite, each behind a real sshd."""

import shlex

from support import Repo

from .machine import AS_NOBODY, NOBODY, documented, program
from .server import AGENT, PERSON, USERS, Server


class SshServer(Server):
    """ssh starts an sshd for each connection, as inetd would, so there is no daemon to stop."""

    def __init__(self, account, path):
        super().__init__(account, path)
        sandbox, home = self.sandbox, account.home
        keys = sandbox.folder("keys")
        keygen = (program("ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-C", "", "-f")
        account.run(*keygen, home / "host-key")
        for user in USERS:
            sandbox.run(*keygen, keys / user).ok()
        self.keys = {user: (keys / f"{user}.pub").read_text().strip() for user in USERS}
        # StrictModes would refuse a home below /tmp.
        config = account.write("sshd_config", f"HostKey {home}/host-key\nStrictModes no\nUsePAM no\n")
        # Only sshd sees the `git` account: the mount is private to it.
        passwd = account.write("passwd", f"git:*:{NOBODY}:{NOBODY}::{home}:/bin/sh\n")
        sshd = shlex.join([*AS_NOBODY, program("sshd"), "-i", "-f", str(config)])
        proxy = sandbox.script("sshd", f"mount --bind {passwd} /etc/passwd && exec {sshd}")
        (keys / "known_hosts").write_text(f"server {(home / 'host-key.pub').read_text()}")
        (keys / "config").write_text(
            f"User git\nBatchMode yes\nIdentitiesOnly yes\nIdentityFile {keys}/%n\nHostKeyAlias server\n"
            f"UserKnownHostsFile {keys}/known_hosts\nProxyCommand unshare --mount {proxy}\n"
        )
        sandbox.env["GIT_SSH_COMMAND"] = f"ssh -F {keys}/config"


class PlainSsh(SshServer):
    def __init__(self, account):
        super().__init__(account, account.home / "app.git")
        account.run("git", "init", "-q", "--bare", "--initial-branch=main", self.path)
        lines = documented("restrict,")
        for user, key in self.keys.items():
            lines = lines.replace(f"ssh-ed25519 AAAA... {user}", key)
        account.write(".ssh/authorized_keys", lines)

    def url(self, user):
        return f"{user}:app.git"  # the host name picks the key


class Gitolite(SshServer):
    def __init__(self, account):
        super().__init__(account, account.home / "repositories/app.git")
        account.run(program("gitolite"), "setup", "-pk", account.write(f"{PERSON}.pub", self.keys[PERSON]))
        # Only now: gitolite reads its own configuration from master.
        account.write(".gitconfig", "[init]\ndefaultBranch = main\n")
        self.sandbox.run("git", "clone", "-q", f"{PERSON}:gitolite-admin", "admin").ok()
        admin = Repo(self.sandbox, self.sandbox.root / "admin")
        rules = f"repo app\n  - locked = {AGENT}\n  RW+ = {PERSON} {AGENT}\n"
        admin.commit(
            {
                "conf/gitolite.conf": admin.read("conf/gitolite.conf") + rules,
                f"keydir/{AGENT}.pub": self.keys[AGENT] + "\n",
            }
        )
        admin.git("push", "-q")

    def url(self, user):
        return f"{user}:app"
