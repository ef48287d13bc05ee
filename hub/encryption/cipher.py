"""Encrypting text under the newest key, and decrypting it with whichever key fits."""

from base64 import urlsafe_b64encode
from functools import cache

from cryptography.fernet import Fernet, InvalidToken, MultiFernet
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from django.conf import settings
from django.views.decorators.debug import sensitive_variables


@sensitive_variables()
def encrypt(text: str) -> str:
    return _cipher(*settings.ENCRYPTION_KEYS).encrypt(text.encode()).decode()


@sensitive_variables()
def decrypt(ciphertext: str) -> str | None:
    """The text, or `None` if none of the keys opens it."""
    return _open(ciphertext, _cipher(*settings.ENCRYPTION_KEYS))


def is_under_newest_key(ciphertext: str) -> bool:
    return _open(ciphertext, _cipher(settings.ENCRYPTION_KEYS[0])) is not None


def _open(ciphertext: str, cipher: MultiFernet) -> str | None:
    try:
        return cipher.decrypt(ciphertext).decode()
    except InvalidToken:
        return None


@cache
def _cipher(*keys: str) -> MultiFernet:
    """Keys are derived, so that an operator may give any long random text."""
    derived = (HKDF(SHA256(), 32, None, b"cliq-hub at rest").derive(key.encode()) for key in keys)
    return MultiFernet([Fernet(urlsafe_b64encode(key)) for key in derived])
