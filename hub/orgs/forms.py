"""The forms of orgs and realms."""

from typing import Any
from uuid import UUID

from django import forms

from hub.access.permissions import Permission
from hub.members.queries import members_of
from hub.orgs.models import SLUG_RULE, Org, Role
from hub.orgs.queries import service_tokens_of
from hub.web.forms import dollars_field

_VERBATIM = {"autocapitalize": "none", "autocomplete": "off", "spellcheck": "false"}


class NewOrgForm(forms.Form):
    slug = forms.CharField(
        widget=forms.TextInput({**_VERBATIM, "placeholder": "acme", "autofocus": True}),
        help_text=f"Its name in addresses and team names, for good. {SLUG_RULE}",
    )
    name = forms.CharField(
        label="Display name", max_length=100, required=False, help_text="By default, the slug."
    )


class OrgNameForm(forms.Form):
    name = forms.CharField(label="Display name", max_length=100)


class DeleteOrgForm(forms.Form):
    confirm = forms.CharField(
        label="Type the org's slug to confirm", widget=forms.TextInput(_VERBATIM)
    )


class NewRealmForm(forms.Form):
    slug = forms.CharField(widget=forms.TextInput({**_VERBATIM, "placeholder": "prod"}))
    name = forms.CharField(max_length=100, widget=forms.TextInput({"placeholder": "Production"}))


class RealmForm(NewRealmForm):
    monthly_budget_usd = dollars_field(
        "Monthly budget, in US dollars",
        required=False,
        help_text="Admins are told at 80%. At 100%, no more runs start until the next month. "
        "Leave it empty for no limit.",
    )
    is_restricted = forms.BooleanField(
        label="Restrict this realm",
        required=False,
        help_text="Only admins, owners and the operators named below can then run teams, "
        "pair daemons or set values in it.",
    )
    is_private = forms.BooleanField(
        label="While it is restricted, keep it private",
        required=False,
        help_text="Nobody else then sees the realm, or its runs, logs, files, settings or daemons.",
    )
    user_ids = forms.TypedMultipleChoiceField(
        label="Named members", coerce=UUID, required=False, widget=forms.CheckboxSelectMultiple
    )
    token_ids = forms.TypedMultipleChoiceField(
        label="Named service tokens",
        coerce=UUID,
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )

    def __init__(self, *args: Any, org: Org, **options: Any) -> None:
        super().__init__(*args, **options)
        self.fields["slug"].help_text = "Scripts that pass --realm use it."
        self.fields["user_ids"].choices = [  # type: ignore[attr-defined]
            (member.user_id, f"{member} ({_role_note(Role(member.role))})")
            for member in members_of(org)
        ]
        tokens = [(t.id, f"{t} ({_role_note(Role(t.role))})") for t in service_tokens_of(org)]
        self.fields["token_ids"].choices = tokens  # type: ignore[attr-defined]
        if not tokens:
            self.fields["token_ids"].help_text = "The org has none. Make one under Tokens."

    def clean_is_private(self) -> bool:
        """The box is ticked in advance, and counts only once the realm is restricted."""
        return bool(self.cleaned_data["is_private"] and self.cleaned_data["is_restricted"])


def _role_note(role: Role) -> str:
    return f"{role}, always let in" if Permission.MANAGE_REALMS.is_held_by(role) else role
