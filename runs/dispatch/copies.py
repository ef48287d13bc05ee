"""Why a machine's copy of an agent will not do for a run."""

from collections.abc import Iterator

from cliq.core.problems import Problem
from cliq.core.settings.resolution import Resolution
from cliq.core.spec import AgentSpec
from cliq.protocol.inventory import Copy, Inventory
from runs.dispatch.needs import AgentNeed

_UPDATE = "Update its copy, or register the one that it has."


def copy_lack(need: AgentNeed, spec: AgentSpec, copy: Copy) -> Problem:
    """Of a definition in another product's format, which is none of the versions that will do."""
    if copy.fault_code:
        message = f"It cannot run its copy of `{spec.name}`. {copy.fault}"
        hint = f"Run `cliq doctor {spec.name}` on its machine."
        return Problem("error", copy.fault_code, message, phase=need.phase, hint=hint)
    if copy.version and copy.runner == need.runner and not need.must_match:
        message = f"It has `{spec.name}` {copy.version}, and the run needs {spec.version}."
        return Problem("error", "agent_version_mismatch", message, phase=need.phase, hint=_UPDATE)
    message = f"Its copy of `{spec.name}` differs from the one registered as {spec.version}."
    return Problem("error", "agent_copy_differs", message, phase=need.phase, hint=_UPDATE)


def further_needs(need: AgentNeed, now: Resolution, inventory: Inventory) -> Iterator[Problem]:
    """A copy may differ from the version that it counts as, if the run has all that it needs."""
    spec, copy = now.spec, inventory.copies[need.agent]
    if copy.checksum == spec.checksum:
        return
    seen_to = {each.key for each in now.in_use if each.is_required or each.text is not None}
    seen_to.update(inventory.layer(need.agent))
    further = [
        *(f"the setting `{key}`" for key in copy.settings if key not in seen_to),
        *(f"`{name}` from the phase" for name in copy.inputs if name not in spec.required_inputs),
        *(f"the agent `{name}`" for name in copy.handoffs if name not in spec.handoffs),
    ]
    if further:
        message = f"Its copy of `{spec.name}` differs from the registered one, and needs "
        message += f"{', '.join(further)}."
        yield Problem("error", "agent_copy_differs", message, phase=need.phase, hint=_UPDATE)
