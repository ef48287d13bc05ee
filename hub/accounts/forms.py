"""The forms that create, open and change an account."""

from typing import Any

from allauth.account import forms as allauth_forms
from allauth.account.fields import EmailField
from django import forms

from hub.accounts.models import MAX_NAME_LENGTH, User
from hub.orgs.models import SLUG_RULE

_PASSWORD_RULE = "At least 8 characters."
# By allauth's names for its fields and errors.
_LABELS = {
    "login": "Username or email",
    "oldpassword": "Current password",
    "password1": "New password",
    "password2": "New password again",
}
_MESSAGES = {
    "enter_current_password": "That is not your current password.",
    "incorrect_password": "That is not your password.",
    "username_password_mismatch": "The username or the password is wrong.",
    "email_password_mismatch": "The address or the password is wrong.",
}


class AccountForm(forms.Form):
    username = forms.CharField(
        widget=forms.TextInput({"autocomplete": "username", "autocapitalize": "none"})
    )
    email = forms.EmailField(widget=forms.EmailInput({"autocomplete": "email"}))
    password = forms.CharField(
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text=_PASSWORD_RULE,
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
    email = EmailField(
        label="New address", max_length=254, widget=forms.EmailInput({"autocomplete": "email"})
    )


class Reworded(forms.Form):
    """Makes one of allauth's forms read like the Hub's own."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, field in self.fields.items():
            field.label = _LABELS.get(name, field.label)
            field.widget.attrs.pop("placeholder", None)
        if "password1" in self.fields:
            self.fields["password1"].help_text = _PASSWORD_RULE

    def add_error(self, field: str | None, error: Any) -> None:
        if (code := getattr(error, "code", None)) in _MESSAGES:
            error = forms.ValidationError(_MESSAGES[code], code)
        super().add_error(field, error)


class LoginForm(Reworded, allauth_forms.LoginForm):  # type: ignore[misc]
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["login"].widget.attrs = {"autocomplete": "username", "autocapitalize": "none"}


class ReauthenticateForm(Reworded, allauth_forms.ReauthenticateForm):  # type: ignore[misc]
    pass


class ChangePasswordForm(Reworded, allauth_forms.ChangePasswordForm):  # type: ignore[misc]
    pass


class SetPasswordForm(Reworded, allauth_forms.SetPasswordForm):  # type: ignore[misc]
    pass


class ResetPasswordKeyForm(Reworded, allauth_forms.ResetPasswordKeyForm):  # type: ignore[misc]
    pass


class ResetPasswordForm(Reworded, allauth_forms.ResetPasswordForm):  # type: ignore[misc]
    def clean_email(self) -> str:
        """An address that an account is only changing to may be a typo, so it resets nothing."""
        email: str = super().clean_email()
        self.users = list(User.objects.filter(email=email, is_active=True))
        return email
