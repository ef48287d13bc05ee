"""The forms that issue tokens."""

from typing import Any

from django import forms

from hub.access.actors import Access
from hub.orgs.models import Role
from hub.orgs.queries import realms_open_to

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


class ServiceTokenForm(TokenForm):
    prefix = "service"

    def __init__(self, *args: Any, access: Access, **options: Any) -> None:
        super().__init__(*args, **options)
        roles = [(role.value, role.label) for role in access.grantable_roles]
        self.fields["role"] = forms.TypedChoiceField(
            choices=roles, coerce=Role, initial=Role.OPERATOR
        )
        self.order_fields(["name", "role"])


class RealmTokenForm(TokenForm):
    prefix = "realm"

    def __init__(self, *args: Any, access: Access, **options: Any) -> None:
        super().__init__(*args, **options)
        self.realms = {realm.slug: realm for realm in realms_open_to(access)}
        self.fields["realm"] = forms.TypedChoiceField(
            choices=[(slug, slug) for slug in self.realms], coerce=self.realms.get
        )
        self.order_fields(["name", "realm"])
