"""Each expert's tools and skills, with the blueprint's MCP servers started."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace

from cliq.builtins.model_api.files import Workspace
from cliq.builtins.model_api.tools import Tool, free_name
from cliq.core.formats.clio.blueprint import Blueprint
from cliq.core.formats.clio.experts import Expert
from cliq.core.wording import listing, quote
from cliq.runners.clio.shell import Bash
from cliq.runners.clio.steps import Clock
from cliq.runners.clio.tools import FILE_TOOLS, AskUser, LoadSkill, People, SkillSet
from cliq.sdk import AgentError
from cliq.sdk.runners import RunnerContext

Offers = dict[str, tuple[Tool, bool]]  # by the blueprint's name for it: a tool, and if it may write


@dataclass(frozen=True)
class Toolsets:
    tools: Mapping[str, list[Tool]]  # by each expert's id
    prompts: Mapping[str, str]
    clock: Clock


@contextmanager
def toolsets_for(blueprint: Blueprint, ctx: RunnerContext) -> Iterator[Toolsets]:
    clock, workspace = Clock(), Workspace(ctx.workspace, ctx.cliq_home)
    offers: Offers = {kind.name: (kind.tool(workspace), kind.writes) for kind in FILE_TOOLS}
    offers[Bash.name] = Bash.tool(ctx), True
    offers[AskUser.name] = AskUser.tool(People(ctx, clock)), False
    with ExitStack() as stack:
        if blueprint.servers:
            from cliq.runners.clio.servers import server_tools  # slow to import

            offers = stack.enter_context(server_tools(blueprint.servers, ctx)) | offers
        tools, prompts = {}, {}
        for expert in blueprint.hierarchy.experts:
            own, skill_set = _tools_of(expert, offers, ctx), _skill_set_of(expert, blueprint, ctx)
            tools[expert.id] = [*own, LoadSkill.tool(skill_set)] if skill_set.skills else own
            index = f"\n\n{skill_set.index}" if skill_set.skills else ""
            prompts[expert.id] = expert.prompt + index
        yield Toolsets(tools, prompts, clock)


def _tools_of(expert: Expert, offers: Offers, ctx: RunnerContext) -> list[Tool]:
    who = f"The expert {quote(expert.id)}"
    if missing := [name for name in expert.tools if name not in offers]:
        message = f"{who} uses {listing(missing, 'and')}, which its MCP server does not offer."
        raise AgentError("unknown_tool", message)
    withheld = [name for name in expert.tools if offers[name][1] and ctx.phase_type == "gate"]
    if withheld:
        ctx.log.info(f"A gate only reads. {who} goes without {listing(withheld, 'and')}.")
    tools: list[Tool] = []
    for name in (name for name in expert.tools if name not in withheld):
        tools.append(replace(offers[name][0], name=free_name(name, tools)))
    return tools


def _skill_set_of(expert: Expert, blueprint: Blueprint, ctx: RunnerContext) -> SkillSet:
    """A root that lists no skills has those that no expert lists."""
    if expert is blueprint.hierarchy.root and not expert.skills:
        listed = {name for each in blueprint.experts for name in each.skills}
        skills = [each for each in blueprint.skills if listed.isdisjoint(each.names)]
    else:
        skills = [each for each in blueprint.skills if expert.skills.keys() & each.names]
    return SkillSet(skills, blueprint.folder, Workspace(ctx.definition["path"], ctx.cliq_home))
