"""Keeps one Cortex entity for each fault, so that only its first report costs a model call."""

from cendriix import Agent, AgentContext, AgentOutput

BRIEF = "Write a workaround for this diagnosis, in one sentence that a customer can follow."


class KnownIssues(Agent):
    id = "known-issues"
    description = "Remembers which tickets report a fault, and the workaround for it."
    handoffs = ("openai-api",)

    def execute(self, ctx: AgentContext) -> AgentOutput:
        fault = ctx.get("fault")
        if known := ctx.cortex.query({"entity": "known_issue", "id": fault}):
            [issue] = known
            ctx.log.info(f"Cortex knows {fault} from the tickets {', '.join(issue['tickets'])}.")
        else:
            # The receiver gets this phase's bindings too, and so the diagnosis.
            written = ctx.handoff("openai-api", {"role": BRIEF})
            issue = {"id": fault, "workaround": written["text"], "tickets": []}

        tickets = sorted({*issue["tickets"], str(ctx.get("ticket"))})
        ctx.cortex.write("known_issue", issue | {"tickets": tickets})
        return ctx.output({"workaround": issue["workaround"], "reports": len(tickets)})
