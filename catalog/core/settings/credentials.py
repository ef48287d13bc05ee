"""Taking literal credentials out of an MCP server, and leaving placeholders."""

import re
from collections.abc import Collection
from itertools import count

from catalog.core.secrecy import PLACEHOLDER, is_literal_credential, placeholders_in
from catalog.core.settings.servers import Connection, Servers
from catalog.core.spec import McpSupport

_EDITOR_VARIABLE = re.compile(r"\$\{(?:input|env):([^{}]+)\}")  # as VS Code and Cursor write them
_SCHEME = re.compile(r"(?:bearer|basic|token) +(?=\S)", re.IGNORECASE)
_URL_PASSWORD = re.compile(r"(?<=://)([^/?#:@]*:)([^/?#]+)(?=@)")
_URL_PARAMETER = re.compile(r"(?<=[?&])([^=&#?]+)=([^&#]+)")
_FLAG = re.compile(r"--?[A-Za-z][\w-]*")


class CredentialMover:
    def __init__(self, support: McpSupport, enabled: Servers, taken: Collection[str]) -> None:
        self.secrets: dict[str, str] = {}
        self._presets = support.presets
        self._enabled = enabled
        self._taken = taken

    def without_credentials(self, server: str, connection: Connection) -> Connection:
        moved = dict(connection)
        for part in moved.keys() & {"headers", "env"}:
            moved[part] = {
                name: self._move(server, name, text, self._preset_secret(server, part, name))
                for name, text in moved[part].items()
            }
        if "url" in moved:
            moved["url"] = self._move_from_url(server, moved["url"])
        if "args" in moved:
            moved["args"] = [
                self._move_from_argument(server, before, argument)
                for before, argument in zip(["", *moved["args"]], moved["args"], strict=False)
            ]
        return moved

    def _move_from_url(self, server: str, url: str) -> str:
        url = _URL_PASSWORD.sub(lambda m: m[1] + self._move(server, "password", m[2]), url)
        return _URL_PARAMETER.sub(lambda m: f"{m[1]}={self._move(server, m[1], m[2])}", url)

    def _move_from_argument(self, server: str, before: str, argument: str) -> str:
        """Handles `--api-key=…` and `--api-key …`."""
        flag, equals, text = argument.partition("=")
        if _FLAG.fullmatch(flag):
            return flag + equals + self._move(server, flag.lstrip("-"), text)
        return self._move(server, before.lstrip("-") if _FLAG.fullmatch(before) else "", argument)

    def _move(self, server: str, name: str, text: str, secret: str | None = None) -> str:
        text = _EDITOR_VARIABLE.sub(lambda found: f"${{{_secret_name(found[1])}}}", text)
        if not is_literal_credential(name, text):
            return text
        scheme = found[0] if (found := _SCHEME.match(text)) else ""
        secret = secret or self._free_name(server, name)
        self.secrets[secret] = text.removeprefix(scheme)
        return f"{scheme}${{{secret}}}"

    def _preset_secret(self, server: str, part: str, name: str) -> str | None:
        """The secret that the preset of this name has in the same place."""
        preset = self._presets.get(server)
        found = preset and PLACEHOLDER.search(preset.connection.get(part, {}).get(name, ""))
        return found[1] if found else None

    def _free_name(self, server: str, name: str) -> str:
        """A name that no other server's secret has. Pasting a server again reuses its own."""
        word, prefix = _secret_name(name.replace("Authorization", "token")), _secret_name(server)
        base = word if word.startswith(f"{prefix}_") else f"{prefix}_{word}"
        own = set(placeholders_in(self._enabled.get(server)))
        names = (base if number == 1 else f"{base}_{number}" for number in count(1))
        return next(
            n for n in names if n not in self.secrets and (n in own or n not in self._taken)
        )


def _secret_name(text: str) -> str:
    name = re.sub(r"[^A-Z0-9]+", "_", text[:80].upper()).strip("_")
    return name if name[:1].isalpha() else f"MCP_{name}"
