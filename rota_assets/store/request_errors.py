"""Classify and describe obstore's errors.

obstore raises one type, `GenericError`, for a refused connection and for most HTTP statuses alike. The cause is only
in its text, which ends with the Rust error chain. Text that matches no pattern here counts as an error, not as offline.
"""

import os
import re

_HTTP_STATUS = "non-2xx status code"
# `ConnectError` is a failed DNS lookup or TCP connection. A TLS failure has the kind `Connect`, but not this type.
_NETWORK_FAILURE = re.compile(r"\bConnectError\(|\bkind: Timeout\b")
_CREDENTIAL_FAILURE = re.compile(r"External AWS credential provider|Error performing token request")
_ERROR_CODE = re.compile(r"<Code>(\w+)</Code>")
_SECRET_NAME = re.compile(r"(AWS|AZURE|GOOGLE)_.*(KEY|SECRET|TOKEN|SAS)", re.IGNORECASE)
_TRANSPORT_CAUSES = {
    r'"dns error"': "DNS lookup failed",
    r"\bkind: Timeout\b": "timeout",
    r"\bBadScheme\b": "an http:// endpoint requires AWS_ALLOW_HTTP, GOOGLE_ALLOW_HTTP or AZURE_ALLOW_HTTP to be true",
    r"\bInvalidCertificate\b": "invalid TLS certificate",
    r"\bInvalidMessage\b": "TLS handshake failed",
    r"\bIncompleteMessage\b": "connection closed before a complete response",
}
_OS_MESSAGE = re.compile(r'\bOs \{[^}]*message: "([^"]*)"')


def is_network_failure(error: Exception) -> bool:
    """Return whether `error` is a failed DNS lookup, a failed TCP connection or a timeout."""
    return _HTTP_STATUS not in str(error) and bool(_NETWORK_FAILURE.search(str(error)))


def is_credential_failure(error: Exception) -> bool:
    """Return whether `error` is a failure to obtain credentials, so that no request reached the store."""
    return bool(_CREDENTIAL_FAILURE.search(str(error)))


def is_missing_bucket(error: Exception) -> bool:
    """Return whether `error` is a missing bucket, which has the same status 404 as a missing object."""
    return bool({"NoSuchBucket", "ContainerNotFound"}.intersection(_ERROR_CODE.findall(str(error))))


def describe_error(error: Exception) -> str:
    """Return the first line and the cause of `error`, without the key id or signature that it may contain."""
    text = str(error)
    message = re.sub(r"\?\S+", "", re.split(r"\ufeff|<\?xml|<Error|\n", text)[0]).rstrip(": ")
    transport_causes = (cause for pattern, cause in _TRANSPORT_CAUSES.items() if re.search(pattern, text))
    if causes := [*_ERROR_CODE.findall(text), *transport_causes, *_OS_MESSAGE.findall(text)]:
        message += f" ({causes[0]})"
    for name, value in os.environ.items():
        if _SECRET_NAME.match(name) and len(value) > 3:
            message = message.replace(value, "***")
    return message
