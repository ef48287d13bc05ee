"""The register form."""

from django import forms

from hub.web.forms import source_field


class RegisterForm(forms.Form):
    manifest = source_field("Manifest", '{\n  "name": "my-agent",\n  "version": "0.1.0",\n  …\n}')
    force = forms.BooleanField(required=False, label="Overwrite this version if it exists")
