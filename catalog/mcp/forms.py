"""Saving a server in the library, and editing one."""

import json
from collections.abc import Collection, Iterable

from django import forms
from django.http import QueryDict

from catalog.mcp.models import SavedServer
from cliq.core.problems import Problem
from cliq.core.settings.servers import secrets_of
from hub.web.forms import SecretTextarea, add_problems

_EXAMPLE = """{
  "wiki": {
    "url": "https://wiki.example.com/mcp",
    "headers": { "Authorization": "Bearer ${WIKI_TOKEN}" }
  }
}"""
_LINK = "link:"


class SaveForm(forms.Form):
    servers = forms.CharField(
        label="Configuration",
        strip=False,
        help_text="As your editor has it. A credential in it becomes a shared secret.",
        widget=SecretTextarea(_EXAMPLE, rows=12),
    )
    description = forms.CharField(required=False, max_length=300, help_text="Shown on its cards.")

    def __init__(
        self, posted: QueryDict | None, saved: SavedServer | None, shared: Collection[str]
    ) -> None:
        super().__init__(posted, initial={"description": saved.description if saved else ""})
        if saved is None:
            return
        shown = dict(saved.connection)
        if "url" in shown:  # or an address that ends in `/sse` would be read as that transport
            shown.setdefault("transport", "http")
        text = json.dumps({saved.name: shown}, indent=2, ensure_ascii=False)
        self.fields["servers"].widget.stored = self.initial["servers"] = text
        for placeholder in secrets_of(saved.connection):
            link = saved.links.get(placeholder, "")
            names = sorted({*shared, link} - {""})
            self.fields[_LINK + placeholder] = forms.ChoiceField(
                label=f"${{{placeholder}}}",
                required=False,
                initial=link,
                choices=[("", "Set on each agent"), *zip(names, names, strict=True)],
            )

    @property
    def links(self) -> dict[str, str]:
        """Those that were changed."""
        changed = (name for name in self.changed_data if name.startswith(_LINK))
        return {name.removeprefix(_LINK): self.cleaned_data[name] for name in changed}

    def show(self, problems: Iterable[Problem]) -> None:
        add_problems(self, "servers", problems)
