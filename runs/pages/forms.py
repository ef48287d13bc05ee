"""The forms that start and steer a run. What they may hold is for the actions to say."""

import json
import uuid
import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from django import forms

from cliq.core.branches import MAX_REF_LENGTH
from cliq.core.problems import Problem, errors_in
from cliq.core.teams.model import TeamInput
from cliq.protocol.fields import MAX_NAME_LENGTH
from cliq.protocol.states import RunState
from hub.orgs.models import Realm
from runs.budgets.forms import BudgetForm
from runs.dispatch.bodies import MAX_REQUIREMENT_LENGTH
from runs.dispatch.checking import Verdict
from runs.history.models import Run
from runs.history.waits import known_inputs
from runs.reviews.api import MAX_COMMENT_LENGTH
from runs.reviews.models import Review


class TextField(forms.CharField):
    """Text as it was typed, but for the CRLF that a browser makes of each line's end."""

    def __init__(self, **options: Any) -> None:
        options.setdefault("widget", forms.Textarea({"rows": 3}))
        super().__init__(required=False, strip=False, **options)

    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").replace("\r\n", "\n")


class InputsForm(forms.Form):
    """A field for each input, named as the `path` of its problems is."""

    def __init__(
        self, *args: Any, inputs: Iterable[TeamInput], given: Mapping[str, Any] = {}, **options: Any
    ) -> None:
        super().__init__(*args, **options)
        self.inputs = {f"inputs.{each.name}": each for each in inputs}
        made = {
            path: _field_for(each, given.get(each.name, each.default))
            for path, each in self.inputs.items()
        }
        self.fields = {**made, **self.fields}

    @property
    def values(self) -> dict[str, str]:
        """A blank field is an input that was not given, unless it was cleared of its default."""
        return {
            each.name: self.cleaned_data[path]
            for path, each in self.inputs.items()
            if self.cleaned_data[path] or each.default is not None
        }

    def show(self, problems: Iterable[Problem], elsewhere: str | None = None) -> None:
        for problem in errors_in(problems):
            # The hint of a missing input is for the command line.
            hint = "" if problem.code == "input_missing" else problem.hint or ""
            field = problem.path if problem.path in self.inputs else elsewhere
            self.add_error(field, f"{problem.message} {hint}".strip())


class RunForm(InputsForm, BudgetForm):
    requirement = TextField(
        max_length=MAX_REQUIREMENT_LENGTH, help_text="What this run is to achieve. Optional."
    )
    realm = forms.ChoiceField()
    workspace = forms.CharField(
        required=False,
        max_length=MAX_NAME_LENGTH,
        widget=forms.TextInput({"placeholder": "A fresh folder"}),
        help_text="The name of a folder that a daemon offers.",
    )
    worktree = forms.BooleanField(label="Work on a branch of its own", required=False)
    ref = forms.CharField(
        label="Start the branch from",
        required=False,
        max_length=MAX_REF_LENGTH,
        widget=forms.TextInput({"placeholder": "What the workspace has checked out"}),
        help_text="A branch, a tag or a commit. It is fetched first.",
    )
    run_name = forms.CharField(
        label="Name",
        required=False,
        max_length=MAX_NAME_LENGTH,
        widget=forms.TextInput({"placeholder": "Made up if left empty"}),
    )
    # Sent twice, as by a double click, the form still makes one run.
    tx_id = forms.CharField(max_length=200, initial=uuid.uuid4, widget=forms.HiddenInput)

    def __init__(self, *args: Any, realms: Sequence[Realm], **options: Any) -> None:
        super().__init__(*args, **options)
        self.put_limits_last()
        self.realms = {realm.slug: realm for realm in realms}
        self.fields["realm"] = forms.ChoiceField(
            choices=[(slug, slug) for slug in self.realms],
            initial=next((realm.slug for realm in realms if realm.is_default), None),
        )

    def show_refusal(self, verdict: Verdict) -> None:
        self.show(verdict.checked.problems)
        lacks = [errors_in(candidate.problems) for candidate in verdict.survey.candidates]
        lacks_only_workspace = any([lack.path for lack in each] == ["workspace"] for each in lacks)
        for problem in verdict.problems:
            if problem.path in ("workspace", "ref"):
                self.show([problem], problem.path)
            elif problem not in verdict.checked.problems:
                is_of_workspace = lacks_only_workspace and problem.code == "no_capable_daemon"
                self.show([problem], "workspace" if is_of_workspace else "realm")


class AnswerForm(InputsForm):
    """The inputs that a waiting run asks for."""

    def __init__(self, *args: Any, run: Run, names: Sequence[str]) -> None:
        known = known_inputs(run)
        declared = {each.name: replace(each, default=None, required=False) for each in known}
        inputs = [declared.get(name) or TeamInput(name, "textarea") for name in names]
        # A live page keeps a form for as long as its id stays, which is while the question does.
        self.id = f"inputs-{zlib.crc32(ascii(names).encode())}"
        super().__init__(*args, inputs=inputs, auto_id=f"{self.id}-%s")

    def clean(self) -> None:
        if not self.errors and not self.values:
            raise forms.ValidationError("Give at least one of them a value.")


class ResumeForm(BudgetForm):
    def __init__(self, data: Mapping[str, Any] | None = None, *, run: Run) -> None:
        super().__init__(data, initial=run.limits)
        phases = [(phase.name, phase.name) for phase in run.plan.team.phases] if run.plan else []
        stopped = [] if run.state == RunState.COMPLETED else [("", "Where it stopped")]
        self.fields["from_phase"] = forms.CharField(
            label="From",
            required=False,
            max_length=MAX_NAME_LENGTH,
            widget=forms.Select(choices=[*stopped, *phases]),
            help_text="That phase runs again, and all that follow it.",
        )
        if run.workspace and not run.worktree:
            self.fields["force"] = forms.BooleanField(
                label="Even if another run has used its workspace since", required=False
            )
        self.put_limits_last()


class VerdictForm(forms.Form):
    comment = TextField(max_length=MAX_COMMENT_LENGTH)

    def __init__(self, data: Mapping[str, Any] | None = None, *, review: Review) -> None:
        super().__init__(data, auto_id=f"verdict-{review.id}-%s")
        self.review = review


def _field_for(each: TeamInput, value: Any) -> forms.Field:
    is_typed_as_is = value is None or (isinstance(value, str) and each.type != "json")
    text = value if is_typed_as_is else json.dumps(value, ensure_ascii=False)
    attributes = {"required": each.must_be_given, "placeholder": each.placeholder or False}
    widget: forms.Widget
    if choices := ("true", "false") if each.type == "boolean" else each.choices:
        blank = [("", "Choose…" if each.required else "Not set")] if each.default is None else []
        options = [*blank, *((choice, choice) for choice in choices)]
        widget = forms.Select({"required": each.must_be_given}, options)
    elif each.type in ("textarea", "json") or "\n" in (text or ""):
        widget = forms.Textarea({**attributes, "rows": 2, "class": "source"})
    else:
        widget = forms.TextInput({**attributes, "autocomplete": "off"})
    kind = {"number": "A number.", "json": "As JSON."}.get(each.type)
    return TextField(
        label=(each.label or each.name) + (" (required)" if each.must_be_given else ""),
        help_text=" · ".join(filter(None, (each.description, each.help, kind))),
        initial=text,
        widget=widget,
    )
