"""Random credentials, of which only a digest is stored."""

import hashlib
import secrets


def new_credential(prefix: str = "") -> str:
    return prefix + secrets.token_hex(24)


def digest_of(credential: str) -> str:
    # A fast, unsalted hash is enough for 192 random bits, and survives a change of SECRET_KEY.
    return hashlib.sha256(credential.encode(errors="replace")).hexdigest()
