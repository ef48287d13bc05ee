"""The register form."""

from typing import Any

from django import forms
from django.forms import BoundField

from cliq.core.formats import COMPANIONS, Submission, Text, clearideas
from hub.web.forms import source_field

_PASTED = {role: label for role, label in COMPANIONS.items() if role != clearideas.BESIDE}


class RegisterForm(forms.Form):
    manifest = source_field("Manifest", '{\n  "name": "my-agent",\n  "version": "0.1.0",\n  …\n}')
    force = forms.BooleanField(required=False, label="Overwrite this version if it exists")
    name = forms.CharField(required=False, help_text="By default, the manifest's or its file's.")
    version = forms.CharField(
        required=False, help_text="By default, the manifest's or the next patch."
    )
    file = forms.CharField(required=False, widget=forms.HiddenInput, max_length=255)

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        for role, label in _PASTED.items():
            self.fields[role] = source_field(f"{label} (Clear Ideas)", rows=6, required=False)

    @property
    def extras(self) -> list[BoundField]:
        return [self[name] for name in ("name", "version", *_PASTED)]

    @property
    def uses_extras(self) -> bool:
        return any(field.value() or field.errors for field in self.extras)

    @property
    def submission(self) -> Submission:
        data = self.cleaned_data
        return Submission(
            data["manifest"],
            data["file"] or None,
            {key: data[key] for key in ("name", "version") if data[key]},
            {
                role: Text(label, data[role])
                for role, label in _PASTED.items()
                if data[role].strip()
            },
        )
