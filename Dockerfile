# Any Debian-based image will do, with or without Python, if its git is 2.38 or later.
ARG BASE=debian:bookworm-slim
FROM ${BASE}

# Debian's archive drops a version once it is patched, so pinning these would break the build.
# hadolint ignore=DL3008
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
        ca-certificates git openssh-client python3-venv \
    && rm -rf /var/lib/apt/lists/*

COPY requirements/runtime.txt /opt/cco-src/requirements.txt
RUN python3 -m venv /opt/cco \
    && /opt/cco/bin/pip install --no-cache-dir --only-binary :all: --require-hashes \
        -r /opt/cco-src/requirements.txt

COPY pyproject.toml README.md /opt/cco-src/
COPY cco_action /opt/cco-src/cco_action
COPY hooks /opt/cco-src/hooks
# The link keeps `cco` on PATH in an exported root file system, which has no ENV.
RUN /opt/cco/bin/pip install --no-cache-dir --no-index --no-deps --no-build-isolation /opt/cco-src \
    && /opt/cco/bin/pip check \
    && ln -s /opt/cco/bin/cco /usr/local/bin/cco

ENV PATH=/opt/cco/bin:${PATH}

# The runner starts the container in the workspace: -I keeps that folder and PYTHON* variables off the import
# path. No shell wraps the entrypoint, since dash would drop variables such as INPUT_TASK-ID.
# GitHub requires that an Action's image set neither USER nor WORKDIR.
ENTRYPOINT ["/opt/cco/bin/python", "-I", "-m", "cco_action"]
CMD ["action"]
