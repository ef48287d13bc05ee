"""An org as the files of a folder."""

import json
from collections import Counter, defaultdict
from typing import Any
from uuid import UUID

from django.db.models import F, Q

from catalog.agents.models import AgentVersion
from catalog.agents.queries import find_version
from catalog.mcp.copies import servers_in
from catalog.mcp.queries import saved_servers
from catalog.settings.queries import StoredValues, guarded_spec
from catalog.teams.lookups import check_in
from catalog.teams.models import Need, TeamVersion
from catalog.teams.queries import versions_of
from catalog.teams.releases import name_draft
from cliq.core.documents import to_yaml
from cliq.core.formats import FORMATS, Submission, check
from cliq.core.org_file import FORMAT_VERSION, ORG_FILE
from cliq.core.problems import Problem
from cliq.core.settings.servers import SERVERS_KEY, Connection
from cliq.core.teams.rules import CURRENT_RULES
from cliq.core.versions import next_patch
from cliq.core.wording import listing
from hub.access.actors import Access
from hub.access.permissions import Permission
from hub.orgs.models import Realm
from runs.costs.queries import prices_of
from runs.repository import library, prices, realms, servers, triggers
from runs.repository.contents import scoped
from runs.repository.literals import concealed, stand_ins_of
from runs.repository.settings import declarer_of, label_of, links_of_library
from runs.triggers.queries import triggers_of


class Export:
    """The same org always gives the same files. `problems` says what they leave out."""

    def __init__(self, access: Access) -> None:
        access.require(Permission.MANAGE_ORG)
        self.files: dict[str, str] = {}
        self.problems: list[Problem] = []
        self._org = org = access.org
        self._overrides: dict[str, dict[str, Any]] = {}
        self._agent_ids: list[UUID] = []
        self._stored, self._given = StoredValues(org), links_of_library(org)
        self._library = {saved.name: saved for saved in saved_servers(org) if saved.connection}
        self._triggers = sorted(triggers_of(access), key=triggers.label_of)
        self._add_versions()
        for saved in saved_servers(org):
            self._note_literals(f"The library's `{saved}`", saved.name, saved.connection)
        sections = {
            "version": FORMAT_VERSION,
            "org": org.slug,
            "library": {name: library.describe(saved) for name, saved in self._library.items()},
            **self._level(None),
            "realms": {
                realm.slug: realms.describe(realm) | self._level(realm)
                for realm in org.realms.order_by("slug")
            },
            "triggers": [triggers.describe(trigger) for trigger in self._triggers],
            "prices": {row.model: prices.describe(row) for row in prices_of(access)},
            "overrides": dict(sorted(self._overrides.items())),
        }
        plain = json.loads(json.dumps({key: value for key, value in sections.items() if value}))
        self.files[ORG_FILE] = to_yaml(plain)

    def _add_versions(self) -> None:
        """The latest ones, and the older ones that those or the triggers pin."""
        teams = versions_of(self._org).filter(team__org=self._org)
        pins = {(str(each.team), each.version) for each in self._triggers}
        ids = set(teams.filter(team__latest=F("id")).values_list("id", flat=True))
        older = {(str(each.team), each.version): each.id for each in teams.defer("files_json")}
        while True:
            pins |= set(Need.objects.filter(version__in=ids).values_list("name", "pin"))
            if not (more := {older[pin] for pin in pins & older.keys()} - ids):
                break
            ids |= more
        agents = AgentVersion.objects.filter(agent__org=self._org).select_related("agent")
        rows = [
            row
            for row in agents.defer("manifest_json").order_by("agent__key", "rank")
            if row.is_latest or (row.agent.key, row.version) in pins
        ]
        counts = Counter(row.agent_id for row in rows)
        for row in rows:
            self._add_agent(row, is_alone=counts[row.agent_id] == 1)
            self._agent_ids.append(row.id)
        for team in teams.filter(id__in=ids).order_by("team__name", "rank"):
            self._add_team(team)

    def _add_agent(self, row: AgentVersion, *, is_alone: bool) -> None:
        name, manifest = row.agent.name, row.manifest
        path, override = _folder("agents", name, row), {}
        if patterns := [each for each in FORMATS[row.format].file_names if each.endswith(".json")]:
            path = f"{path}/{patterns[0].replace('*', name)}"
            self.files[path] = json.dumps(manifest, indent=2, ensure_ascii=False) + "\n"
        else:
            self.files |= {f"{path}/{file}": text for file, text in manifest["files"].items()}
            kept = ["name", "description"]
            kept += (
                ["other_files", "checksum", "portable_checksum"] if manifest["other_files"] else []
            )
            override = {key: manifest[key] for key in kept if key in manifest}
        exported = Submission(manifest, path, may_be_exported=True)
        if (spec := check(exported, row.format).spec) is None:
            self._warn("invalid_manifest", f"`{row}` fails today's checks, so mend {path}.")
        elif row.version != (spec.version or (is_alone and next_patch(None))):
            override["version"] = row.version
        if override:
            self._overrides[path] = override

    def _add_team(self, row: TeamVersion) -> None:
        path, source = _folder("teams", row.team.name, row), row.source
        self.files |= {f"{path}/{file}": text for file, text in source.bundle.files.items()}
        own = scoped(self._org, name_draft(source.bundle)).ref
        override: dict[str, Any] = {}
        if own.unpinned != row.ref.unpinned:
            override["name"] = str(row.team)
        if own.version != row.version:
            override["version"] = row.version
        if row.rules_version != CURRENT_RULES:
            override["rules"] = row.rules_version
        if override:
            self._overrides[path] = override
        if not check_in(self._org, source).valid:
            self._warn("invalid_team", f"`{row}` fails its checks, so another Hub will refuse it.")

    def _level(self, realm: Realm | None) -> dict[str, Any]:
        level = defaultdict[str, dict[str, Any]](dict)
        written = Q(id__in=self._agent_ids) | Q(agent__is_builtin=True)
        for agent in sorted(self._stored.agents):
            own, latest = self._stored.layer(agent, realm), find_version(self._org, agent)
            for key, value in sorted(own.items()):
                version = latest and declarer_of(latest, key, written)
                now = self._stored.resolve(guarded_spec(version), realm) if version else None
                entry, where = now and now.entries.get(key), label_of(agent, realm)
                if value.link and self._given.get((agent, key)) == value.link:
                    continue
                if now is None or not entry or not entry.setting:
                    self._warn("left_out", f"`{where}: {key}` is no longer declared.")
                elif not (value.link or entry.secret) and (value.text is None or entry.fault):
                    self._warn("left_out", f"`{where}: {key}` is unreadable or not valid.")
                elif key == SERVERS_KEY:
                    listed = level["servers"][now.spec.name] = {}
                    for name, connection in sorted(servers_in(own).items()):
                        listed[name] = servers.describe(name, connection, now.spec, self._library)
                        if "from" not in listed[name]:
                            self._note_literals(f"`{where}: {name}`", name, connection)
                else:
                    secret = {"secret": value.link} if value.link else {"on_hub": True}
                    is_secret = value.link or value.secret or entry.secret
                    values = level["settings"].setdefault(now.spec.name, {})
                    values[key] = secret if is_secret else value.text
        return dict(sorted(level.items(), reverse=True))

    def _note_literals(self, subject: str, name: str, connection: Connection) -> None:
        if not connection:
            self._warn("left_out", f"{subject} cannot be decrypted with this Hub's keys.")
        elif concealed(name, connection) != connection:
            names = stand_ins_of(name, connection)
            instead = f"The file has {listing(names, 'and')} instead." if names else ""
            message = f"{subject} has values that only admins may see. {instead}".strip()
            hint = f"They stay as they are on this Hub. Write the harmless ones into {ORG_FILE}."
            self._warn("literal_hidden", message, hint)

    def _warn(self, code: str, message: str, hint: str | None = None) -> None:
        self.problems.append(Problem("warning", code, message, hint=hint))


def _folder(top: str, name: str, row: AgentVersion | TeamVersion) -> str:
    """An agent's version may be any text."""
    version = "".join(c if c.isalnum() or c in ".+-" else f"%{ord(c):02X}" for c in row.version)
    is_bare = row.is_latest and name not in ("node_modules", "site-packages")  # apply skips those
    return f"{top}/{name}" if is_bare else f"{top}/{name}@{version}"
