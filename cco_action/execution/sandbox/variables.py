"""Which of the user's variables a sandboxed program gets."""

from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase

from cco_action.execution.sandbox.credentials import clean_value, is_secret_name

PROXIES = ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "http_proxy", "https_proxy", "all_proxy")
# The files and folders that these name are readable.
CERTIFICATES = (
    "SSL_CERT_FILE", "SSL_CERT_DIR", "NIX_SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "AWS_CA_BUNDLE",
    "NODE_EXTRA_CA_CERTS", "GIT_SSL_CAINFO", "GIT_SSL_CAPATH", "PIP_CERT", "CARGO_HTTP_CAINFO", "DENO_CERT",
    "npm_config_cafile", "NPM_CONFIG_CAFILE", "CONDA_SSL_VERIFY", "HTTPLIB2_CA_CERTS", "CODEX_CA_CERTIFICATE",
    "GRPC_DEFAULT_SSL_ROOTS_FILE_PATH", "CLOUDSDK_CORE_CUSTOM_CA_CERTS_FILE",
)  # fmt: skip
CODE_FOLDERS = (
    "VIRTUAL_ENV", "CONDA_PREFIX", "JAVA_HOME", "MAVEN_HOME", "M2_HOME", "GRADLE_HOME", "ANDROID_HOME", "GOROOT",
    "DOTNET_ROOT", "PYTHONHOME", "PYTHONPATH", "NODE_PATH", "CLASSPATH", "GEM_HOME", "GEM_PATH", "PERL5LIB",
    "LD_LIBRARY_PATH", "LIBRARY_PATH", "CPATH", "PKG_CONFIG_PATH", "PIP_FIND_LINKS", "UV_FIND_LINKS",
    "PIP_CONSTRAINT", "UV_CONSTRAINT", "UV_PROJECT_ENVIRONMENT",
)  # fmt: skip
_NAMES = {
    *PROXIES, *CERTIFICATES, *CODE_FOLDERS, "NO_PROXY", "no_proxy",
    "PATH", "HOME", "USER", "LOGNAME", "SHELL", "LANG", "LANGUAGE", "TZ", "CI", "SOURCE_DATE_EPOCH",
    "TERM", "COLORTERM", "COLUMNS", "LINES", "NO_COLOR", "FORCE_COLOR",
    "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME",
    "GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL", "GIT_CONFIG_NOSYSTEM",
    "CC", "CXX", "AR", "CFLAGS", "CXXFLAGS", "CPPFLAGS", "LDFLAGS", "CMAKE_PREFIX_PATH",
    "NODE_ENV", "NODE_OPTIONS", "COREPACK_INTEGRITY_KEYS", "BUN_INSTALL", "PLAYWRIGHT_BROWSERS_PATH",
    "GOPATH", "GOBIN", "GOCACHE", "GOMODCACHE", "GOFLAGS", "GOPROXY", "GOPRIVATE", "GONOPROXY", "GOSUMDB",
    "GONOSUMDB", "GOTOOLCHAIN", "GOEXPERIMENT", "GOOS", "GOARCH", "GO111MODULE",
    "JAVA_TOOL_OPTIONS", "JAVA_OPTS", "MAVEN_OPTS", "GRADLE_OPTS", "GRADLE_USER_HOME", "NUGET_PACKAGES",
    "CONDARC", "HF_HOME", "HF_HUB_OFFLINE", "RUBYOPT",
}  # fmt: skip
# A variable that starts with one of these passes, unless it is named like a credential.
_PREFIXES = (
    "LC_", "PYTHON", "PYTEST_", "PIP_", "PIPX_", "UV_", "POETRY_", "PDM_", "TOX_", "PYENV_", "CONDA_", "MAMBA_",
    "npm_config_", "NPM_CONFIG_", "pnpm_config_", "PNPM_", "YARN_", "COREPACK_", "NVM_", "VOLTA_", "FNM_",
    "NODENV_", "CARGO_", "RUST", "CGO_", "GOENV_", "MISE_", "ASDF_", "SDKMAN_", "RBENV_", "DOTNET_",
)  # fmt: skip


def passed_variables(users: Mapping[str, str], asked_for: Iterable[str], network: bool) -> dict[str, str]:
    """The short list without its credentials, and the variables that match `asked_for` as they are."""
    patterns = list(asked_for)
    if network:
        patterns += PROXIES  # there may be no way out without the proxy's password
    passed = {}
    for name, value in users.items():
        if any(fnmatchcase(name, pattern) for pattern in patterns):
            passed[name] = value
        elif _is_on_the_short_list(name):
            passed[name] = clean_value(value)
    return passed


def secret_variables(users: Mapping[str, str]) -> list[str]:
    """The variables that are named like a credential. Some hold the path of one."""
    return [name for name in users if is_secret_name(name) and not _is_on_the_short_list(name)]


def _is_on_the_short_list(name: str) -> bool:
    return name in _NAMES or (name.startswith(_PREFIXES) and not is_secret_name(name))
