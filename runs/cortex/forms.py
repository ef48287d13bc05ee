"""The filters of the Cortex tab."""

import json

from django import forms

from cliq.core.cortex import MAX_NAME_LENGTH, CortexError, Selector


class Filters(forms.Form):
    realm = forms.SlugField(required=False)
    entity = forms.CharField(required=False, max_length=MAX_NAME_LENGTH, strip=False)
    run = forms.UUIDField(required=False)
    q = forms.CharField(label="Search", required=False, max_length=500)

    def clean_q(self) -> Selector | str:
        text: str = self.cleaned_data["q"]
        if not text.startswith("{"):
            return text
        try:
            return Selector.read(json.loads(text))
        except ValueError:
            raise forms.ValidationError('A selector is JSON, such as {"team": "web"}.') from None
        except CortexError as error:
            raise forms.ValidationError(error.message) from None
