"""The forms that issue tokens."""

from django import forms

_LIFETIMES = [(30, "In 30 days"), (90, "In 90 days"), (365, "In a year"), ("", "Never")]


class TokenForm(forms.Form):
    name = forms.CharField(
        max_length=100, widget=forms.TextInput({"placeholder": "What it is for"})
    )
    expires_in_days = forms.TypedChoiceField(
        label="Expires",
        choices=_LIFETIMES,
        coerce=int,
        empty_value=None,
        initial=90,
        required=False,
    )
