"""The credentials of the cloud providers through which an agent may reach its model."""

from typing import NamedTuple


class Cloud(NamedTuple):
    """The variables and files that hold one provider's credentials."""

    variables: tuple[str, ...]
    places: tuple[str, ...]  # files and folders, as a shell would take them


AWS = Cloud(
    ("AWS_*",),
    (
        "$HOME/.aws",
        "$AWS_CONFIG_FILE",
        "$AWS_SHARED_CREDENTIALS_FILE",
        "$AWS_WEB_IDENTITY_TOKEN_FILE",
        "$AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE",
    ),
)
GOOGLE = Cloud(
    ("GOOGLE_APPLICATION_CREDENTIALS", "GOOGLE_CLOUD_*", "GOOGLE_VERTEX_*", "GCLOUD_PROJECT", "CLOUDSDK_*",
     "CLOUD_ML_REGION", "VERTEX_*"),
    ("$HOME/.config/gcloud", "$CLOUDSDK_CONFIG", "$GOOGLE_APPLICATION_CREDENTIALS"),
)  # fmt: skip
AZURE = Cloud(
    ("AZURE_CLIENT_*", "AZURE_TENANT_ID", "AZURE_AUTHORITY_HOST", "AZURE_FEDERATED_TOKEN_FILE", "AZURE_CONFIG_DIR"),
    ("$HOME/.azure", "$AZURE_CONFIG_DIR", "$AZURE_FEDERATED_TOKEN_FILE", "$AZURE_CLIENT_CERTIFICATE_PATH"),
)  # fmt: skip
