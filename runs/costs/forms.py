"""The form of an org's own price."""

from django import forms

from cliq.protocol.fields import MAX_NAME_LENGTH
from hub.web.forms import dollars_field

_AS_INPUT = "Left empty, they cost as other input."


class PriceForm(forms.Form):
    model = forms.CharField(
        max_length=MAX_NAME_LENGTH,
        widget=forms.TextInput({"autocapitalize": "none", "spellcheck": "false"}),
        help_text="As the page of a run names it. llama3* covers all names that start so.",
    )
    input_per_mtok = dollars_field("Input")
    output_per_mtok = dollars_field("Output")
    cache_read_per_mtok = dollars_field("Cache reads", required=False, help_text=_AS_INPUT)
    cache_write_per_mtok = dollars_field("Cache writes", required=False, help_text=_AS_INPUT)
