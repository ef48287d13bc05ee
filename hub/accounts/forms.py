"""The forms that create, open and change an account."""

from typing import Any

from allauth.account import forms as allauth_forms
from allauth.account.fields import EmailField
from django import forms

from hub.accounts.models import MAX_NAME_LENGTH, User
from hub.orgs.models import SLUG_RULE


class AccountForm(forms.Form):
    username = forms.CharField(
        widget=forms.TextInput({"autocomplete": "username", "autocapitalize": "none"})
    )
    email = forms.EmailField(widget=forms.EmailInput({"autocomplete": "email"}))
    password = forms.CharField(
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text="At least 8 characters.",
    )


class SetupForm(AccountForm):
    org = forms.CharField(
        label="Org",
        widget=forms.TextInput({"placeholder": "acme", "autofocus": True}),
        help_text=f"Its name in addresses and team names. {SLUG_RULE}",
    )
    field_order = ["org"]


class NameForm(forms.Form):
    display_name = forms.CharField(label="Name", max_length=MAX_NAME_LENGTH, required=False)


class EmailForm(forms.Form):
    email = EmailField(label="New address", max_length=254)


class LoginForm(allauth_forms.LoginForm):  # type: ignore[misc]
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["login"].label = "Username or email"
        self.fields["login"].widget.attrs = {"autocomplete": "username", "autocapitalize": "none"}
        del self.fields["password"].widget.attrs["placeholder"]


class ResetPasswordForm(allauth_forms.ResetPasswordForm):  # type: ignore[misc]
    def clean_email(self) -> str:
        """An address that an account is only changing to may be a typo, so it resets nothing."""
        email: str = super().clean_email()
        self.users = list(User.objects.filter(email=email, is_active=True))
        return email
