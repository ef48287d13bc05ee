"""The forms of a trigger. Its run is described by the Run form's own fields."""

import json
import uuid
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from django import forms

from cliq.core.teams.inputs import cast
from cliq.core.teams.model import TeamInput
from cliq.core.templates import text_of
from cliq.core.wording import quote
from runs.pages.forms import RunForm, TextField
from runs.triggers.bodies import ORDER_FIELDS
from runs.triggers.models import Trigger


class MatchField(TextField):
    """A line of `path=value` for each."""

    def prepare_value(self, value: Any) -> Any:
        if isinstance(value, dict):
            return "\n".join(f"{path}={text_of(wanted)}" for path, wanted in value.items())
        return value

    def clean(self, value: Any) -> dict[str, str]:
        match: dict[str, str] = {}
        for line in filter(str.strip, super().clean(value).split("\n")):
            path, equals, wanted = (part.strip() for part in line.partition("="))
            if not equals:
                raise forms.ValidationError(f"Write `path=value`, and not {quote(line)}.")
            if path in match:
                raise forms.ValidationError(f"{quote(path)} is given twice.")
            match[path] = wanted
        return match


def _source(placeholder: str) -> dict[str, Any]:
    return {"class": "mono", "placeholder": placeholder, "spellcheck": "false"}


class TriggerForm(RunForm):
    OWN = ("name", "cron", "timezone", "overlap", "match", "once_per")

    name = forms.CharField(max_length=100)
    cron = forms.CharField(
        widget=forms.TextInput(_source("0 9 * * MON-FRI")),
        help_text="Minute, hour, day of the month, month and day of the week.",
    )
    timezone = forms.CharField(
        label="Time zone", initial="UTC", help_text="A name such as Europe/Berlin."
    )
    overlap = forms.ChoiceField(label="If its last run has not ended", choices=Trigger.Overlap)
    match = MatchField(
        label="Only events with",
        widget=forms.Textarea({**_source("action=opened"), "rows": 2}),
        help_text="A line of path=value for each. Leave it empty to take every event.",
    )
    once_per = forms.CharField(
        label="One run for each",
        required=False,
        max_length=200,
        widget=forms.TextInput(_source("issue.id")),
        help_text="A path. Its value starts another run only after an event that does not match.",
    )

    def __init__(self, *args: Any, kind: str, inputs: Sequence[TeamInput], **options: Any) -> None:
        self.declared = {each.name: each for each in inputs}
        is_webhook = kind == Trigger.Kind.WEBHOOK
        super().__init__(*args, inputs=map(_typed, inputs) if is_webhook else inputs, **options)
        of_other_kind = ("cron", "timezone", "overlap") if is_webhook else ("match", "once_per")
        for name in ("tx_id", *of_other_kind):
            del self.fields[name]
        self.fields["run_name"].label = "Name of each run"
        if key := self.initial.get("daemon_id"):  # which only the API and the CLI can choose
            choices = [(key, key), ("", "Any")]
            self.fields["daemon_id"] = forms.ChoiceField(
                label="Daemon", choices=choices, required=False
            )

    @property
    def when(self) -> list[forms.BoundField]:
        return [self[name] for name in self.OWN if name in self.fields]

    @property
    def what(self) -> list[forms.BoundField]:
        return [self[name] for name in self.fields if name not in self.OWN]

    @property
    def body(self) -> dict[str, Any]:
        """As `triggers/create` takes it. An input at its default follows the team's."""
        typed = self.cleaned_data
        inputs = {
            name: text
            for name, text in self.values.items()
            if cast(text, self.declared[name].type) != self.declared[name].default
        }
        fields = {name: typed[name] for name in (*self.OWN, *ORDER_FIELDS) if name in typed}
        return {
            **fields,
            "inputs": inputs,
            "budget": self.budget.as_dict(),
            "realm_id": self.realms[typed["realm"]].id,
        }


def _typed(each: TeamInput) -> TeamInput:
    """A list of choices has no room for a template."""
    choices = ("true", "false") if each.type == "boolean" else each.choices
    if not choices:
        return each
    return replace(each, type="text", choices=(), placeholder=" | ".join(choices))


class FireForm(forms.Form):
    event = TextField(
        widget=forms.Textarea({"rows": 6, "class": "source", "placeholder": "{}"}),
        help_text="As JSON, for its templates.",
    )
    # Sent twice, as by a double click, the form still makes one run.
    tx_id = forms.CharField(max_length=200, initial=uuid.uuid4, widget=forms.HiddenInput)

    def __init__(self, *args: Any, trigger: Trigger) -> None:
        super().__init__(*args)
        if trigger.is_schedule:
            del self.fields["event"]

    def clean_event(self) -> Any:
        try:
            return json.loads(self.cleaned_data["event"].strip() or "{}")
        except (ValueError, RecursionError) as error:
            raise forms.ValidationError(f"That is not JSON: {error}.") from None
