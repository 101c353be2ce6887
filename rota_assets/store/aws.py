"""The credentials, region and endpoint of an S3 store. obstore reads no AWS profile, so boto3 resolves them."""

import os
from datetime import timedelta
from functools import cache
from typing import TYPE_CHECKING

import boto3
import botocore.session
from botocore import UNSIGNED
from botocore.config import Config
from botocore.exceptions import BotoCoreError
from obstore.auth.boto3 import Boto3CredentialProvider

from .errors import StoreError

if TYPE_CHECKING:
    from obstore.store import S3Config, S3Credential, S3CredentialProvider

# boto3 guarantees temporary credentials for 10 minutes only; the provider's default of 30 would use expired ones.
_CREDENTIAL_TTL = timedelta(minutes=10)


def resolve_s3_settings() -> tuple[S3Config, S3CredentialProvider]:
    """Return obstore's S3 configuration, and a provider that looks up credentials on first use. It sends no request."""
    config: S3Config = {}
    try:
        core_session = botocore.session.get_session()
        region = os.environ.get("AWS_REGION") or None  # obstore reads this variable, and boto3 does not
        session = boto3.Session(botocore_session=core_session, region_name=region)
        # Only a client resolves a profile's endpoint, and it is slow to create. AWS_ENDPOINT is obstore's own override.
        if {"endpoint_url", "services"} & core_session.get_scoped_config().keys() and "AWS_ENDPOINT" not in os.environ:
            config["endpoint"] = session.client("s3", config=Config(signature_version=UNSIGNED)).meta.endpoint_url
    except (BotoCoreError, ValueError) as error:
        raise StoreError(f"invalid AWS configuration: {error}") from None
    if session.region_name:
        config["region"] = session.region_name

    @cache
    def create_provider() -> Boto3CredentialProvider:
        if session.get_credentials() is None:
            raise StoreError("no AWS credentials found; set AWS_PROFILE, or AWS_ACCESS_KEY_ID and its secret key")
        return Boto3CredentialProvider(session, ttl=_CREDENTIAL_TTL)

    def get_credentials() -> S3Credential:
        return create_provider()()

    return config, get_credentials
