"""Upload one file as an artifact: create it, send its archive, and finalize it."""

import hashlib
import io
import json
import os
import sys
import zipfile
from urllib.request import Request, urlopen

SERVICE = f"{os.environ['ACTIONS_RESULTS_URL']}/twirp/github.actions.results.api.v1.ArtifactService"
HEADERS = {
    "Authorization": f"Bearer {os.environ['ACTIONS_RUNTIME_TOKEN']}",
    "Content-Type": "application/json",
}


def call(method, **message):
    message["workflow_run_backend_id"] = os.environ["GITHUB_RUN_ID"]
    return json.load(urlopen(Request(f"{SERVICE}/{method}", json.dumps(message).encode(), HEADERS)))


name, file = sys.argv[1:]
buffer = io.BytesIO()
with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as opened:
    opened.write(file)
archive = buffer.getvalue()

address = call("CreateArtifact", name=name, version=4)["signedUploadUrl"]
urlopen(Request(f"{address}&comp=block", archive, {"Content-Type": "application/zip"}, method="PUT"))
call("FinalizeArtifact", name=name, size=len(archive), hash=f"sha256:{hashlib.sha256(archive).hexdigest()}")
