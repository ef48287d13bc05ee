"""The two ways to add a custom MCP server."""

import re
import shlex
from collections.abc import Iterable
from itertools import takewhile
from typing import Any

from django import forms

from cliq.core.problems import Problem
from cliq.core.settings.servers import SERVER_NAME, SERVER_NAME_RULE
from cliq.core.wording import with_hint
from hub.web.forms import SecretTextarea, add_problems

_PAIR = re.compile(r"\s*([\w.-]+)\s*[:=]\s*(.*?)\s*")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_PASTE_EXAMPLE = (
    '{\n  "mcpServers": {\n    "wiki": { "url": "https://wiki.example.com/mcp" }\n  }\n}'
)


class ServerForm(forms.Form):
    name = forms.RegexField(
        rf"\A{SERVER_NAME.pattern}\Z", error_messages={"invalid": SERVER_NAME_RULE}
    )
    connection = forms.CharField(
        label="URL or command", widget=SecretTextarea("https://wiki.example.com/mcp", rows=1)
    )
    extras = forms.CharField(
        label="Headers, or a command's environment",
        required=False,
        widget=SecretTextarea("Authorization: Bearer ${WIKI_TOKEN}", rows=2),
        help_text="One on each line. A credential is moved into a secret.",
    )

    def clean_connection(self) -> dict[str, Any]:
        text = self.cleaned_data["connection"]
        if re.match(r"\w+://", text):
            return {"url": text}
        try:
            words = shlex.split(text)
        except ValueError:
            raise forms.ValidationError("The command has a quote that is not closed.") from None
        assignments = list(takewhile(_ASSIGNMENT.match, words))
        if assignments == words:
            raise forms.ValidationError("There is no command after the variables.")
        command, *args = words[len(assignments) :]
        env = dict(word.split("=", 1) for word in assignments)
        return {"command": command, "args": args, "env": env}

    def clean_extras(self) -> dict[str, str]:
        pairs = {}
        for number, line in enumerate(self.cleaned_data["extras"].splitlines(), 1):
            if found := _PAIR.fullmatch(line):
                pairs[found[1]] = found[2]
            elif line.strip():
                raise forms.ValidationError(f"Line {number} is not `Name: value` or `NAME=value`.")
        return pairs

    @property
    def source(self) -> Any:
        connection = self.cleaned_data["connection"]
        part = "headers" if "url" in connection else "env"
        extras = {part: self.cleaned_data["extras"] | connection.get(part, {})}
        return {"mcpServers": {self.cleaned_data["name"]: connection | extras}}

    def show(self, problems: Iterable[Problem]) -> None:
        for problem in problems:
            self.add_error("connection", with_hint(problem.message, problem.hint))


class PasteForm(forms.Form):
    servers = forms.CharField(
        label="JSON, TOML or a command",
        strip=False,
        widget=SecretTextarea(_PASTE_EXAMPLE, rows=8),
        help_text="MCP settings from an editor, a “claude mcp add” line, or a server.json.",
    )

    @property
    def source(self) -> Any:
        return self.cleaned_data["servers"]

    def show(self, problems: Iterable[Problem]) -> None:
        add_problems(self, "servers", problems)
