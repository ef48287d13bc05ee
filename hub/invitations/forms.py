"""The forms that make and accept an invitation."""

from typing import Any

from django import forms

from hub.access.actors import Access
from hub.accounts.forms import AccountForm
from hub.orgs.models import Role


class InviteForm(forms.Form):
    email = forms.EmailField(widget=forms.EmailInput({"placeholder": "name@example.com"}))

    def __init__(self, *args: Any, access: Access, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        roles = [(role.value, role.label) for role in access.grantable_roles]
        self.fields["role"] = forms.TypedChoiceField(choices=roles, coerce=Role)


class AcceptForm(AccountForm):
    email = None  # type: ignore[assignment]  # the invitation gives it
