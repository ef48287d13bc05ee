"""The publish form."""

import json
from collections.abc import Mapping

from django import forms

from catalog.refusals import within_limits
from catalog.teams.releases import BUMPS
from cliq.core.documents import normalise
from cliq.core.teams import TEAM_FILE, Bundle, BundleError
from cliq.core.wording import with_hint
from hub.common.errors import InvalidError
from hub.web.forms import source_field

_EXAMPLE = """\
name: my-team
version: 0.1.0
phases:
  - name: test
    commands:
      - run: make test"""


class PublishForm(forms.Form):
    """team.yml is edited as text. The bundle's other files ride along in a hidden field.

    While that field is empty, they are those of the team's previous version.
    """

    manifest = source_field(TEAM_FILE, _EXAMPLE)
    others = forms.CharField(required=False, widget=forms.HiddenInput)
    name = forms.CharField(required=False, widget=forms.HiddenInput)
    bump = forms.ChoiceField(
        label="Version",
        required=False,
        choices=[("", "As team.yml says"), *((part, f"The next {part} version") for part in BUMPS)],
    )
    changelog = forms.CharField(label="What changed (optional)", required=False, max_length=20_000)

    @staticmethod
    def fields_of(bundle: Bundle) -> dict[str, str]:
        return {"manifest": normalise(bundle.manifest), "others": json.dumps(others_in(bundle))}

    def clean_others(self) -> dict[str, str] | None:
        if not self.cleaned_data["others"]:
            return None
        try:
            others = json.loads(self.cleaned_data["others"])
        except (ValueError, RecursionError):
            others = None
        if not isinstance(others, dict) or not all(isinstance(t, str) for t in others.values()):
            raise forms.ValidationError("Upload the bundle again.")
        return others

    def bundle(self, others: Mapping[str, str]) -> Bundle:
        # A browser sends a text area's line ends as CRLF, whatever was typed.
        manifest = normalise(self.cleaned_data["manifest"])
        try:
            with within_limits("manifest"):
                return Bundle.from_files({**others, TEAM_FILE: manifest})
        except BundleError as error:
            raise InvalidError(
                with_hint(str(error), error.problem.hint), field="manifest"
            ) from None


def others_in(bundle: Bundle) -> dict[str, str]:
    return {path: text for path, text in bundle.files.items() if path != TEAM_FILE}


def is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def read_upload(name: str, content: bytes) -> Bundle:
    """A zip, or a team.yml under any name."""
    try:
        with within_limits():
            if is_zip(name):
                return Bundle.from_zip(content)
            return Bundle.from_files({TEAM_FILE: content})
    except BundleError as error:
        raise InvalidError(with_hint(str(error), error.problem.hint)) from None
