"""Why a machine's copy of an agent will not do for a run."""

from cliq.core.problems import Problem
from cliq.core.spec import AgentSpec
from cliq.protocol.inventory import Copy
from runs.dispatch.needs import AgentNeed


def copy_lack(need: AgentNeed, spec: AgentSpec, copy: Copy) -> Problem:
    """Of a definition in another product's format, which is none of the versions that will do."""
    if copy.fault_code:
        message = f"It cannot run its copy of `{spec.name}`. {copy.fault}"
        hint = f"Run `cliq doctor {spec.name}` on its machine."
        return Problem("error", copy.fault_code, message, phase=need.phase, hint=hint)
    hint = "Update its copy, or register the one that it has."
    if copy.version and copy.runner == need.runner and not need.must_match:
        message = f"It has `{spec.name}` {copy.version}, and the run needs {spec.version}."
        return Problem("error", "agent_version_mismatch", message, phase=need.phase, hint=hint)
    message = f"Its copy of `{spec.name}` differs from the one registered as {spec.version}."
    return Problem("error", "agent_copy_differs", message, phase=need.phase, hint=hint)
