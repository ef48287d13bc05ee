"""Flags each package once. Bind `dependencies` to a mapping of names to SPDX licence ids."""

from cendriix import Agent, AgentContext, AgentOutput

PERMISSIVE = {"0BSD", "Apache-2.0", "BSD-2-Clause", "BSD-3-Clause", "ISC", "MIT"}


class LicenceAudit(Agent):
    id = "licence-audit"
    description = "Lists the new dependencies in a change whose licences need a lawyer's look."

    def execute(self, ctx: AgentContext) -> AgentOutput:
        seen = {each["id"] for each in ctx.cortex.query({"entity": "flagged_dependency"})}
        flagged = []
        for name, licence in ctx.get("dependencies", {}).items():
            if licence not in PERMISSIVE and (key := f"{name} {licence}") not in seen:
                ctx.cortex.write("flagged_dependency", {"id": key, "team": ctx.workspace.team_id})
                flagged.append({"name": name, "licence": licence})
        return ctx.output({"flagged": flagged})
