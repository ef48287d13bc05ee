"""Secrets and signatures, as Standard Webhooks defines them."""

import hmac
import secrets
import time
from base64 import b64decode, b64encode
from collections.abc import Iterable

from django.views.decorators.debug import sensitive_variables

_PREFIX = "whsec_"


def new_secret() -> str:
    return _PREFIX + b64encode(secrets.token_bytes(32)).decode()


@sensitive_variables()
def signed_headers(event_id: str, payload: str, signing_secrets: Iterable[str]) -> dict[str, str]:
    timestamp = str(int(time.time()))
    content = f"{event_id}.{timestamp}.{payload}".encode()
    keys = (b64decode(secret.removeprefix(_PREFIX)) for secret in signing_secrets)
    signatures = (b64encode(hmac.digest(key, content, "sha256")).decode() for key in keys)
    return {
        "webhook-id": event_id,
        "webhook-timestamp": timestamp,
        "webhook-signature": " ".join(f"v1,{signature}" for signature in signatures),
    }
