"""The forms of the Secrets pages."""

from datetime import UTC, datetime, time
from typing import Any

from django import forms

from catalog.settings.value_form import as_meant
from hub.orgs.models import Org, Realm
from hub.web.forms import SecretTextarea


class _ValueField(forms.CharField):
    def __init__(self, **options: Any) -> None:
        widget = SecretTextarea("", rows=1)
        widget.attrs |= {"class": "masked", "autocomplete": "off", "autocapitalize": "none"}
        super().__init__(strip=False, widget=widget, **options)

    def to_python(self, value: Any) -> str:
        return as_meant(super().to_python(value) or "")


class ExpiryForm(forms.Form):
    expires_at = forms.DateField(
        label="Expires on",
        required=False,
        widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"),
        help_text="Optional. Admins get a mail two weeks before.",
    )

    def clean_expires_at(self) -> datetime | None:
        day = self.cleaned_data["expires_at"]
        return datetime.combine(day, time(), UTC) if day else None


class ReplaceForm(ExpiryForm):
    value = _ValueField(label="New value")
    field_order = ["value"]


class AddForm(ExpiryForm):
    name = forms.CharField(
        widget=forms.TextInput({"class": "mono", "placeholder": "GITHUB_TOKEN"}),
    )
    value = _ValueField()
    realm = forms.ModelChoiceField(
        Realm.objects.none(),
        label="For",
        required=False,
        empty_label="the org, and so every realm",
        to_field_name="slug",
        help_text="A realm's secret wins over the org's of the same name.",
    )
    field_order = ["name", "value", "realm"]

    def __init__(self, *data: Any, org: Org, **options: Any) -> None:
        super().__init__(*data, **options)
        field = self.fields["realm"]
        assert isinstance(field, forms.ModelChoiceField)
        field.queryset = org.realms.order_by("slug")
