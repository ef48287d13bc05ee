"""The second factor: allauth's TOTP and recovery codes, with their secrets encrypted at rest."""

from typing import Any

from allauth.core import context
from allauth.mfa.adapter import DefaultMFAAdapter
from allauth.mfa.models import Authenticator
from allauth.mfa.totp import forms
from allauth.mfa.totp.internal.auth import SECRET_SESSION_KEY
from django.db import transaction

from hub.common.errors import ForbiddenError
from hub.encryption import cipher
from hub.encryption.rotation import Tally

_CIPHERTEXTS = {Authenticator.Type.TOTP: "secret", Authenticator.Type.RECOVERY_CODES: "seed"}


class Adapter(DefaultMFAAdapter):  # type: ignore[misc]
    def build_totp_svg(self, url: str) -> str:
        """On white, or no camera could read it from a dark page."""
        svg: str = super().build_totp_svg(url)
        return svg.replace("<path", '<rect width="100%" height="100%" fill="#fff"/><path', 1)

    def encrypt(self, text: str) -> str:
        return cipher.encrypt(text)

    def decrypt(self, encrypted_text: str) -> str:
        if (text := cipher.decrypt(encrypted_text)) is None:
            raise ForbiddenError(
                "None of the Hub's keys opens your second factor. Ask whoever runs the Hub to "
                "restore the key, or to run `cliq-hub remove_second_factor` for you."
            )
        return text


class ActivateForm(forms.ActivateTOTPForm):  # type: ignore[misc]
    """The secret waits in the session for its first code, and so is encrypted there too."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.secret: str = cipher.decrypt(self.secret) or self.secret
        context.request.session[SECRET_SESSION_KEY] = cipher.encrypt(self.secret)


def rotate(tally: Tally) -> None:
    for pk in list(Authenticator.objects.values_list("pk", flat=True)):
        # Locked, because the same JSON says which recovery codes are spent.
        with transaction.atomic():
            for row in Authenticator.objects.select_for_update().filter(pk=pk):
                key = _CIPHERTEXTS[row.type]
                if renewed := tally.renew(row.data[key]):
                    row.data[key] = renewed
                    row.save(update_fields=["data"])
