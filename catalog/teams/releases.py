"""What someone asks to publish: a bundle, under a name and a number, checked."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from semver import Version

from catalog.teams.impact import Break, broken_by_team
from catalog.teams.lookups import check_in
from catalog.teams.models import TeamVersion
from catalog.teams.queries import versions_of
from cliq.core.problems import Problem
from cliq.core.teams import TEAM_FILE, Bundle, CheckedTeam, Source, TeamRef
from cliq.core.teams.header import NAME_RULE, is_team_version
from cliq.core.teams.reading import TEAM_NAME
from cliq.core.versions import VERSION_RULE, rank
from cliq.core.wording import listing, quote
from hub.common.errors import InvalidError
from hub.orgs.models import Org

BUMPS = ("patch", "minor", "major")
FIRST_VERSION = "1.0.0"


def name_draft(bundle: Bundle, *, name: str = "", scope: str = "", version: str = "") -> Source:
    """Each of the three overrides team.yml's. The scope is empty if neither gives one."""
    draft = Source.draft(bundle)
    label = TEAM_NAME.fullmatch(name)
    if name and not label:
        raise InvalidError(f"{quote(name)} is not a team's name. {NAME_RULE}", field="name")
    if version and not is_team_version(version):
        raise InvalidError(f"{quote(version)} is not SemVer. {VERSION_RULE}", field="version")
    return draft.called(
        TeamRef(
            scope.removeprefix("@") or (label and label[1]) or draft.ref.scope,
            label[2] if label else draft.ref.name,
            version or draft.ref.version,
        )
    )


@dataclass(frozen=True)
class Release:
    org: Org
    source: Source
    bump: str = ""  # the part of the highest number so far to raise, in place of team.yml's
    is_numbered: bool = False  # the caller named the version, so no other number will do
    twin: TeamVersion | None = None  # the latest version, if it has these very files

    @classmethod
    def of(cls, org: Org, draft: Source, bump: str = "", *, is_numbered: bool = False) -> Self:
        ref = TeamRef(draft.ref.scope or org.slug, draft.ref.name, draft.ref.version)
        latest = _latest_of(org, ref)
        if (
            latest
            and (latest.version == ref.version or not is_numbered)
            and latest.source.bundle.is_same_as(draft.bundle)
        ):
            source = Source(latest.ref, draft.bundle, latest.rules_version)
            return cls(org, source, bump, is_numbered, latest)
        if bump:
            used = TeamVersion.objects.filter(team__org=org, team__name=ref.name).order_by("-rank")
            highest = used.values_list("version", flat=True).first()
            number = str(Version.parse(highest).next_version(bump)) if highest else ref.version
            ref = TeamRef(ref.scope, ref.name, number or FIRST_VERSION)
            if highest and not is_team_version(number or ""):
                raise InvalidError("The next version would be too long.", field="bump")
        return cls(org, draft.called(ref), bump, is_numbered)

    @cached_property
    def checked(self) -> CheckedTeam:
        return check_in(self.org, self.source)

    @cached_property
    def breaks(self) -> list[Break]:
        if self.twin or not self.checked.valid:
            return []
        return broken_by_team(self.org, self.source)

    @cached_property
    def previous(self) -> TeamVersion | None:
        """The published version that it follows."""
        ref = self.source.ref
        if not TEAM_NAME.fullmatch(ref.name):
            return None
        versions = versions_of(self.org).filter(team__org=self.org, team__name=ref.name)
        if ref.version and is_team_version(ref.version):
            versions = versions.filter(rank__lte=rank(ref.version))
        return versions.order_by("-rank").first()

    @property
    def problems(self) -> list[Problem]:
        """The check's, and what only publishing minds."""
        ref, definition = self.source.ref, self.checked.definition
        own = []
        if isinstance(definition, dict):
            if ref.name == TEAM_FILE and definition.get("name") is None:
                own.append(("missing_field", "name", "The team has no name.", "Add `name`."))
            if not ref.version and definition.get("version") is None:
                hint = "Add `version: 1.0.0`."
                own.append(("missing_field", "version", "The team has no version.", hint))
        if ref.scope != self.org.slug:
            message = f"The scope is {quote(ref.scope)}, but the org is `{self.org.slug}`."
            own.append(("wrong_scope", "name", message, "Leave the scope out of the name."))
        first = (Problem("error", c, m, path, TEAM_FILE, 1, 1, hint=h) for c, path, m, h in own)
        return [*first, *self.checked.problems, *self._dropped_files()]

    def _dropped_files(self) -> Iterator[Problem]:
        """A role goes with its phase, so that is no loss."""
        if self.previous is None:
            return
        before, phases = self.previous.source.bundle, self.checked.team.by_name
        gone = {f"roles/{name}.md" for name in before.roles if name not in phases}
        if dropped := sorted(before.files.keys() - self.source.bundle.files.keys() - gone):
            message = f"This version lacks {listing(dropped, 'and')}, which `{self.previous}` has."
            hint = "To keep a file, publish it beside team.yml."
            yield Problem("warning", "file_dropped", message, hint=hint)


def _latest_of(org: Org, ref: TeamRef) -> TeamVersion | None:
    if ref.scope != org.slug or not TEAM_NAME.fullmatch(ref.name):
        return None
    return versions_of(org).filter(team__org=org, team__name=ref.name).order_by("-rank").first()
