"""`cliq agent`: the commands and their options."""

from typing import Annotated

import typer

from cliq.cli.options import AsJson, OnHub, OrgSlug

app = typer.Typer(no_args_is_help=True, help="Create, list, check and register agents.")

Name = Annotated[str, typer.Argument(metavar="NAME", help="The agent's name.")]
Target = Annotated[
    str,
    typer.Argument(metavar="AGENT", help="A name on the agents path, a folder or a manifest file."),
]
FailOnBreak = Annotated[
    bool, typer.Option("--fail-on-break", help="Refuse a version that would break a team.")
]


def _version_option(purpose: str) -> object:
    return typer.Option("--agent-version", metavar="VERSION", help=purpose)


@app.command()
def init(
    name: Name,
    node: Annotated[bool, typer.Option("--node", help="Write it for Node, not Python.")] = False,
    directory: Annotated[
        str | None,
        typer.Option("--dir", metavar="PATH", help="Create it here, not in ~/.cliqrc/agents."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Create an agent that runs, to make your own from."""
    from cliq.cli.agent import scaffolding

    scaffolding.init(name, directory, node=node, as_json=as_json)


@app.command("list")
def list_agents(on_hub: OnHub = False, org: OrgSlug = None, as_json: AsJson = False) -> None:
    """List the agents on this machine's agents path, or on the Hub."""
    from cliq.cli.agent import listing

    if on_hub or org:
        listing.list_on_hub(org, as_json=as_json)
    else:
        listing.list_local(as_json=as_json)


@app.command()
def info(
    name: Name,
    on_hub: OnHub = False,
    version: Annotated[str | None, _version_option("Show this version, from the Hub.")] = None,
    org: OrgSlug = None,
    as_json: AsJson = False,
) -> None:
    """Show an agent's inputs, actions and settings."""
    from cliq.cli.agent import details

    if on_hub or org or version:
        details.show_on_hub(name, version, org, as_json=as_json)
    else:
        details.show_nearest(name, as_json=as_json)


@app.command()
def validate(
    target: Target, fail_on_break: FailOnBreak = False, org: OrgSlug = None, as_json: AsJson = False
) -> None:
    """Check a manifest and, if you are logged in, which teams it would break."""
    from cliq.cli.agent import validation

    validation.validate(target, org, fail_on_break=fail_on_break, as_json=as_json)


@app.command()
def register(
    target: Target,
    force: Annotated[bool, typer.Option("--force", help="Overwrite this version.")] = False,
    fail_on_break: FailOnBreak = False,
    version: Annotated[str | None, _version_option("Use this for the manifest's version.")] = None,
    org: OrgSlug = None,
    as_json: AsJson = False,
) -> None:
    """Send an agent's manifest to the Hub. Its code stays here."""
    from cliq.cli.agent import registration

    registration.register(
        target, version, org, force=force, fail_on_break=fail_on_break, as_json=as_json
    )


@app.command()
def unregister(
    name: Name,
    force: Annotated[bool, typer.Option("--force", help="Even if a team needs it.")] = False,
    version: Annotated[str | None, _version_option("Remove only this version.")] = None,
    org: OrgSlug = None,
    as_json: AsJson = False,
) -> None:
    """Remove an agent from the Hub: one version, or all."""
    from cliq.cli.agent import registration

    registration.unregister(name, version, org, force=force, as_json=as_json)
