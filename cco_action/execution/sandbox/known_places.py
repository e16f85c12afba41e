"""Where tools keep their programs, caches and settings, and where secrets lie.

Each place is written as a shell would take it. One that names a variable which is not set is passed over,
unless that variable has a default at the end of this file.
"""

import contextlib
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from string import Template

# These start empty, and can be written.
TEMPORARY = ("/tmp", "/var/tmp")
HOME_FOLDERS = (
    "$HOME", "$XDG_CONFIG_HOME", "$XDG_DATA_HOME", "$XDG_STATE_HOME", "$XDG_CACHE_HOME",
    "$HOME/.config", "$HOME/.local", "$HOME/.local/share", "$HOME/.local/state", "$HOME/.cache",
    # Credentials lie beside these tools' caches.
    "$CARGO_HOME", "$HOME/.m2", "$GRADLE_USER_HOME", "$HF_HOME",
)  # fmt: skip

# Most of these are in HOME, and are listed because they may be links to elsewhere, or lie in a folder that is
# shown. A socket can be used on a read-only mount too, and those in /run start programs outside the sandbox.
SECRETS = (
    "/home", "/root", "/mnt/c/Users", "/run", "/var/run", "$XDG_RUNTIME_DIR", "$TMPDIR",
    "/etc/shadow", "/etc/shadow-", "/etc/gshadow", "/etc/ssh", "/etc/ssl/private",
    "/var/lib/docker", "/var/lib/incus", "/var/lib/lxd", "/var/snap/lxd",
    "$HOME/.ssh", "$SSH_AUTH_SOCK", "$HOME/.gnupg", "$GNUPGHOME", "$HOME/.netrc", "$NETRC",
    "$HOME/.git-credentials", "$GIT_CONFIG_GLOBAL", "$GH_CONFIG_DIR", "$PASSWORD_STORE_DIR", "$XAUTHORITY",
    "$HOME/.aws", "$AWS_CONFIG_FILE", "$CLOUDSDK_CONFIG", "$HOME/.azure", "$AZURE_CONFIG_DIR",
    "$HOME/.kube", "$KUBECONFIG", "$HOME/.docker", "$DOCKER_CONFIG", "$DOCKER_CERT_PATH", "$TF_CLI_CONFIG_FILE",
    "$HOME/.claude", "$CLAUDE_CONFIG_DIR", "$HOME/.codex", "$CODEX_HOME", "$OPENCODE_CONFIG", "$OPENCODE_CONFIG_DIR",
    "$CARGO_HOME/credentials", "$CARGO_HOME/credentials.toml", "$HOME/.m2/settings-security.xml",
    "$GRADLE_USER_HOME/gradle.properties", "$HOME/.pypirc", "$HF_HOME/token", "$HF_HOME/stored_tokens",
    "$HOME/.npm/_logs", "$HOME/.gem/credentials",
)  # fmt: skip
# What the system needs from /run to look up hosts and users.
SYSTEM_FILES = ("/etc/resolv.conf", "/run/nscd", "/run/systemd/userdb", "/run/current-system")

# PATH leads to most toolchains. These are reached through a shim, or by a tool that looks for them.
TOOLCHAINS = (
    "$HOME/.pyenv", "$PYENV_ROOT", "$XDG_DATA_HOME/uv/python", "$UV_PYTHON_INSTALL_DIR",
    "$XDG_DATA_HOME/uv/tools", "$UV_TOOL_DIR", "$XDG_DATA_HOME/pipx", "$HOME/.local/pipx", "$PIPX_HOME",
    "$XDG_DATA_HOME/virtualenvs", "$HOME/.virtualenvs", "$XDG_CACHE_HOME/pypoetry/virtualenvs",
    "$XDG_DATA_HOME/hatch", "$XDG_DATA_HOME/pdm", "$HOME/.conda/envs", "$MAMBA_ROOT_PREFIX/envs", "$HOME/.pixi/envs",
    "$HOME/.nvm", "$NVM_DIR", "$HOME/.volta", "$VOLTA_HOME", "$XDG_DATA_HOME/fnm", "$FNM_DIR", "$HOME/.nodenv",
    "$XDG_DATA_HOME/pnpm", "$PNPM_HOME", "$XDG_CACHE_HOME/node/corepack", "$COREPACK_HOME",
    "$XDG_CACHE_HOME/ms-playwright", "$PLAYWRIGHT_BROWSERS_PATH", "$XDG_CACHE_HOME/Cypress",
    "$XDG_CACHE_HOME/puppeteer", "$HF_HOME/hub",
    "$HOME/.rustup", "$RUSTUP_HOME", "$CARGO_HOME/bin", "$HOME/.goenv",
    "$XDG_DATA_HOME/mise", "$MISE_DATA_DIR", "$XDG_STATE_HOME/mise", "$HOME/.asdf", "$ASDF_DATA_DIR",
    "$HOME/.sdkman/candidates", "$SDKMAN_DIR/candidates", "$HOME/.jdks", "$HOME/.jenv",
    "$HOME/.rbenv", "$HOME/.rvm", "$HOME/.gem", "$XDG_DATA_HOME/gem", "$HOME/.ghcup", "$HOME/.opam",
    "$HOME/.codex/packages",
)  # fmt: skip

# An offline build needs what these caches hold. Each is listed with the files that mark a project which uses it.
_GRADLE_FILES = ("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts")
PACKAGE_CACHES = {
    "$CARGO_HOME/registry": ("Cargo.toml",),
    "$CARGO_HOME/git": ("Cargo.toml",),
    "$GOPATH/pkg": ("go.mod", "go.work"),
    "$GOMODCACHE": ("go.mod", "go.work"),
    "$HOME/.m2/repository": ("pom.xml",),
    "$HOME/.m2/wrapper": ("mvnw",),
    "$GRADLE_USER_HOME/caches": _GRADLE_FILES,
    "$GRADLE_USER_HOME/wrapper": _GRADLE_FILES,
    "$GRADLE_USER_HOME/jdks": _GRADLE_FILES,
    "$HOME/.nuget/packages": ("*.sln", "*.csproj"),
    "$NUGET_PACKAGES": ("*.sln", "*.csproj"),
    "$HOME/.yarn/berry": (".yarnrc.yml",),
    "$YARN_GLOBAL_FOLDER": (".yarnrc.yml",),
    "$XDG_CACHE_HOME/deno": ("deno.json", "deno.jsonc"),
    "$XDG_CACHE_HOME/coursier": ("build.sbt",),
    "$HOME/.pub-cache/hosted": ("pubspec.yaml",),
    "$XDG_CACHE_HOME/pre-commit": (".pre-commit-config.yaml",),
}
# These only save time.
DOWNLOAD_CACHES = (
    "$XDG_CACHE_HOME/pip", "$PIP_CACHE_DIR", "$XDG_CACHE_HOME/uv", "$UV_CACHE_DIR", "$XDG_CACHE_HOME/pypoetry",
    "$XDG_CACHE_HOME/pdm", "$XDG_CACHE_HOME/pipenv", "$HOME/.conda/pkgs", "$XDG_CACHE_HOME/rattler",
    "$HOME/.npm", "$npm_config_cache", "$NPM_CONFIG_CACHE", "$XDG_CACHE_HOME/pnpm", "$XDG_DATA_HOME/pnpm/store",
    "$PNPM_HOME/store", "$XDG_CACHE_HOME/yarn", "$YARN_CACHE_FOLDER", "$HOME/.bun/install/cache",
    "$XDG_CACHE_HOME/node-gyp", "$XDG_CACHE_HOME/go-build", "$GOCACHE", "$CARGO_TARGET_DIR",
    "$XDG_CACHE_HOME/composer", "$XDG_CACHE_HOME/ccache", "$XDG_CACHE_HOME/sccache",
)  # fmt: skip

# These choose versions, mirrors and proxies. They are shown without their credentials.
TOOL_SETTINGS = (
    "/etc/pip.conf", "$XDG_CONFIG_HOME/pip/pip.conf", "$HOME/.pip/pip.conf", "$PIP_CONFIG_FILE",
    "$XDG_CONFIG_HOME/uv/uv.toml", "$UV_CONFIG_FILE", "$XDG_CONFIG_HOME/pypoetry/config.toml",
    "$HOME/.condarc", "$HOME/.mambarc", "$CONDARC", "$HOME/.conda/environments.txt",
    "/etc/npmrc", "$HOME/.npmrc", "$npm_config_userconfig", "$NPM_CONFIG_USERCONFIG", "$XDG_CONFIG_HOME/pnpm/rc",
    "$HOME/.yarnrc", "$HOME/.yarnrc.yml", "$CARGO_HOME/config.toml", "$CARGO_HOME/config",
    "$XDG_CONFIG_HOME/go/env", "$HOME/.m2/settings.xml", "$HOME/.m2/toolchains.xml", "/etc/gitconfig",
    "$HOME/.tool-versions", "$HOME/.python-version", "$XDG_CONFIG_HOME/mise/config.toml",
)  # fmt: skip
# The same kinds of file, inside a toolchain.
SETTINGS_IN_TOOLCHAINS = (".condarc", ".npmrc", "etc/npmrc", "pip.conf", "conf/settings.xml", ".git/config")
SECRETS_IN_TOOLCHAINS = (
    ".env", ".env.local", ".envrc", ".netrc", "credentials", "credentials.json", "credentials.toml", "auth.json", "token",
    "vars",  # rbenv's
)  # fmt: skip

_DEFAULTS = {
    "XDG_CONFIG_HOME": ".config",
    "XDG_DATA_HOME": ".local/share",
    "XDG_STATE_HOME": ".local/state",
    "XDG_CACHE_HOME": ".cache",
    "CARGO_HOME": ".cargo",
    "GRADLE_USER_HOME": ".gradle",
    "GOPATH": "go",
    "HF_HOME": ".cache/huggingface",
}


def home_folder(variables: Mapping[str, str]) -> Path:
    return Path(variables.get("HOME") or Path.home())


def locate(places: Iterable[str], variables: Mapping[str, str]) -> Iterator[Path]:
    """The paths of these places, whether or not they exist. A variable may list several, as PATH does."""
    home = home_folder(variables)
    values = {name: str(home / default) for name, default in _DEFAULTS.items()}
    values |= {name: value for name, value in variables.items() if value}
    values["HOME"] = str(home)
    for place in places:
        with contextlib.suppress(KeyError):
            names = Template(place).substitute(values).split(os.pathsep)
            yield from (Path(name) for name in names if os.path.isabs(name))
