"""Finding what a team on this machine names: here first, and then on the Hub."""

from dataclasses import replace

from cliq.cli.remote import Remote
from cliq.core.builtins import builtin_lookup
from cliq.core.spec import AgentSpec
from cliq.core.teams import AgentRef, Lookup, Source, TeamRef
from cliq.machine.agents_path import AgentsPath


def lookup_for(source: Source, path: AgentsPath, remote: Remote | None) -> Lookup:
    """The agents path comes first. The Hub's built-ins, or what shadows them, come before ours."""

    def find_agents(refs: set[AgentRef]) -> dict[AgentRef, AgentSpec]:
        local = {ref: path.resolve(ref.name, ref.version) for ref in sorted(refs, key=str)}
        own = {
            ref: each.spec for ref, each in local.items() if each and not each.manifest.is_builtin
        }
        lacking = sorted({ref.key for ref in refs if ref not in own})
        others = Lookup.of(remote.agents(lacking)) if remote else builtin_lookup()
        return {**others.agents, **own}

    def find_teams(refs: set[TeamRef]) -> dict[TeamRef, Source]:
        find = remote.find_team if remote else builtin_lookup().teams.get
        return {ref: found for ref in refs if (found := find(ref))}

    return replace(Lookup.gather([source], find_agents, find_teams), other_names=path.names)
