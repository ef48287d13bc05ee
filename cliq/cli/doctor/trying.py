"""What the doctor says of an agent that lacks nothing: whether it was tried, and how that went."""

from cliq.cli.agent import testing
from cliq.cli.doctor.findings import Finding
from cliq.cli.settings.hub_values import HubValues
from cliq.core.errors import CliqError
from cliq.core.spec import AgentSpec


def untried(spec: AgentSpec) -> Finding:
    what = spec.version or "It"
    if spec.has_test:
        message = f"{what} is set up, but not tested. `cliq doctor --test` tries it."
    else:
        message = f"{what} is set up, but not tested: it has no connection test."
    return Finding("ok", "agent", message)


def tried(spec: AgentSpec, on_hub: HubValues | None) -> Finding:
    """The Hub's values never reach this command, so an agent that has any is tried by a daemon."""
    try:
        if on_hub and on_hub.realm and on_hub.holders(spec):
            outcome = testing.try_on_hub(on_hub.hub, on_hub.org, on_hub.realm, spec.name)
        else:
            outcome = testing.try_here(spec.name)
    except CliqError as error:
        return Finding("error", "test", f"It could not be tested. {error.message}", error.hint)
    where = f" on {outcome.daemon}" if outcome.daemon else ""
    if outcome.state == "passed":
        return Finding("ok", "test", f"{spec.version} works{where}. {outcome.message}")
    fix = f"Mend that, and run `cliq doctor --test {spec.name}` again."
    return Finding("error", "test", f"The test failed{where}. {outcome.message}", fix)
