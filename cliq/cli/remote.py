"""One org on the Hub, as the commands call it."""

from base64 import b64decode
from dataclasses import dataclass
from typing import Any, Self

from cliq.client import Hub, Org, RefusedError
from cliq.core.builtins import BUILTIN_SCOPE
from cliq.core.errors import CliqError
from cliq.core.formats import load_spec
from cliq.core.spec import AgentSpec
from cliq.core.teams import FIRST_RULES, Bundle, BundleError, Source, TeamRef
from cliq.core.wording import quote
from cliq.machine.credentials import current_hub


@dataclass(frozen=True)
class Remote:
    hub: Hub
    org: Org

    @classmethod
    def connect(cls, org_slug: str | None, scope: str = "") -> Self:
        """Without `--org`, a team's scope says which org, if you are in it."""
        hub = current_hub()
        implied = hub.orgs().get(scope) if scope and org_slug is None else None
        return cls(hub, implied or hub.org(org_slug))

    @classmethod
    def for_team(cls, label: str, org_slug: str | None) -> tuple[Self, TeamRef]:
        """For `[@scope/]name[@version]`."""
        is_scoped = label.startswith("@")
        ref = TeamRef.parse(label if is_scoped else f"@{BUILTIN_SCOPE}/{label}")
        if ref is None:
            hint = "Write `@scope/name[@version]`. To check a team's files: `cliq team validate`."
            raise CliqError(f"{quote(label)} is not the name of a published team.", hint)
        remote = cls.connect(org_slug, ref.scope)
        return remote, ref if is_scoped else TeamRef(remote.org.slug, ref.name, ref.version)

    def call(self, route: str, **body: Any) -> Any:
        return self.hub.call(route, org_id=self.org.id, **body)

    def every(self, route: str, **body: Any) -> list[Any]:
        """The items of every page."""
        return list(self.hub.paginate(route, org_id=self.org.id, limit=200, **body))

    def realm_id(self, slug: str | None) -> str | None:
        """None without a slug, which leaves the choice to the route."""
        return None if slug is None else self.hub.realm(self.org, slug).id

    def page(self, ref: TeamRef) -> str:
        handle = ref.name if ref.scope == self.org.slug else ref.unpinned
        return f"{self.hub.address}/orgs/{self.org.slug}/teams/{handle}/"

    def download(self, ref: TeamRef) -> Source:
        reply = self.call("teams/download", name=ref.name, scope=ref.scope, version=ref.version)
        try:
            bundle = Bundle.from_zip(b64decode(reply["data_base64"]))
        except BundleError as error:
            raise CliqError(f"The Hub sent a bundle that cannot be used. {error}") from None
        found = TeamRef(ref.scope, ref.name, reply["version"])
        return Source(found, bundle, reply.get("rules_version", FIRST_RULES))

    def find_team(self, ref: TeamRef) -> Source | None:
        try:
            return self.download(ref)
        except RefusedError as refusal:
            if refusal.code != "not_found":
                raise
            return None

    def agents(self, names: list[str]) -> list[AgentSpec]:
        """Every version of each."""
        rows = self.call("agents/get", names=names) if names else []
        return [load_spec(row["manifest"], row["format"], row["version"]) for row in rows]
