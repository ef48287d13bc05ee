"""The forms that create an account."""

from django import forms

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
