"""`cliq agent`: the commands and their options."""

from typing import Annotated

import typer

from cliq.terminal.options import (
    ApprovingRealm,
    AsJson,
    OnHub,
    OrgSlug,
    RealmSlug,
    Withdraw,
    Yes,
)

app = typer.Typer(no_args_is_help=True, help="Create, list, check, test and register agents.")

Name = Annotated[str, typer.Argument(metavar="NAME", help="The agent's name.")]
Target = Annotated[
    str,
    typer.Argument(metavar="AGENT", help="A name on the agents path, a folder or a manifest file."),
]
NewName = Annotated[
    str | None, typer.Option("--name", metavar="NAME", help="Use this for the manifest's name.")
]
FormatName = Annotated[
    str | None,
    typer.Option(
        "--format", metavar="FORMAT", help="Read it in this format, whatever it looks like."
    ),
]
Config = Annotated[
    str | None,
    typer.Option("--config", metavar="FILE", help="Use this Clear Ideas runtime config."),
]
RunManifest = Annotated[
    str | None,
    typer.Option("--run-manifest", metavar="FILE", help="Check this Clear Ideas run against it."),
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
    typescript: Annotated[
        bool, typer.Option("--typescript", help="Write it for Node, in TypeScript.")
    ] = False,
    cendriix: Annotated[
        bool, typer.Option("--cendriix", help="Write it for Cendriix's SDK, with no manifest.")
    ] = False,
    directory: Annotated[
        str | None,
        typer.Option("--dir", metavar="PATH", help="Create it here, not in ~/.cliqrc/agents."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Create an agent that runs, to make your own from."""
    from cliq.cli.agent import scaffolding

    entry = "index.ts" if typescript else "index.mjs" if node else "agent.py"
    scaffolding.init(name, directory, entry, is_cendriix=cendriix, as_json=as_json)


@app.command()
def types(
    folder: Annotated[str, typer.Argument(help="A Node agent's folder.")] = ".",
    cendriix: Annotated[bool, typer.Option("--cendriix", help="Those of @cendriix/sdk.")] = False,
    as_json: AsJson = False,
) -> None:
    """Put the Node SDK's type declarations where an editor and tsc find them."""
    from cliq.cli.agent import declarations

    declarations.add(
        folder, declarations.CENDRIIX if cendriix else declarations.CLIQ, as_json=as_json
    )


@app.command("list")
def list_agents(
    on_hub: OnHub = False, realm: RealmSlug = None, org: OrgSlug = None, as_json: AsJson = False
) -> None:
    """List the agents on this machine's agents path, or on the Hub with their status."""
    from cliq.cli.agent import listing

    if on_hub or org or realm:
        listing.list_on_hub(org, realm, as_json=as_json)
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


@app.command("test")
def try_agent(
    name: Name,
    realm: RealmSlug = None,
    local: Annotated[
        bool, typer.Option("--local", help="Try this machine's own settings, without a Hub.")
    ] = False,
    org: OrgSlug = None,
    as_json: AsJson = False,
) -> None:
    """Try an agent's settings with one harmless call, on one of the realm's daemons."""
    from cliq.cli.agent import testing

    if local and (realm or org):
        raise typer.BadParameter("--local takes no --realm or --org.")
    testing.test(name, org, realm, is_local=local, as_json=as_json)


NewVersion = Annotated[str | None, _version_option("Use this for the manifest's version.")]


@app.command()
def validate(
    target: Target,
    fail_on_break: FailOnBreak = False,
    name: NewName = None,
    version: NewVersion = None,
    format: FormatName = None,
    config: Config = None,
    run_manifest: RunManifest = None,
    org: OrgSlug = None,
    as_json: AsJson = False,
) -> None:
    """Check an agent in any format and, if you are logged in, which teams it would break."""
    from cliq.cli.agent import drafts, validation

    options = drafts.Options(
        format, name, version, {"config": config, "run_manifest": run_manifest}
    )
    found = drafts.find(target, options, skip_invalid=False)
    validation.validate(found, org, fail_on_break=fail_on_break, as_json=as_json)


@app.command()
def register(
    target: Target,
    force: Annotated[bool, typer.Option("--force", help="Overwrite this version.")] = False,
    fail_on_break: FailOnBreak = False,
    name: NewName = None,
    version: NewVersion = None,
    format: FormatName = None,
    config: Config = None,
    run_manifest: RunManifest = None,
    ref: Annotated[
        str | None, typer.Option("--ref", metavar="REF", help="The branch or tag of a repository.")
    ] = None,
    only: Annotated[
        str | None,
        typer.Option("--blueprint", metavar="ID", help="Only this blueprint of a repository."),
    ] = None,
    org: OrgSlug = None,
    as_json: AsJson = False,
) -> None:
    """Send an agent's manifest to the Hub. Its code stays here.

    AGENT may also be a marketplace of CLIO blueprints: a folder, or an https git address.
    """
    from cliq.cli.agent import drafts, registration

    if "://" in target:
        if name or version or format or config or run_manifest:
            raise typer.BadParameter("a repository takes only --ref, --blueprint and --force.")
        registration.install(target, ref, only, org, force=force, as_json=as_json)
        return
    if ref or only:
        raise typer.BadParameter("--ref and --blueprint are for a git address.")
    options = drafts.Options(
        format, name, version, {"config": config, "run_manifest": run_manifest}
    )
    found = drafts.find(target, options, skip_invalid=True)
    registration.register(found, org, force=force, fail_on_break=fail_on_break, as_json=as_json)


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


@app.command()
def approve(
    agent: Annotated[str, typer.Argument(metavar="AGENT", help="name@version")],
    realm: ApprovingRealm,
    withdraw: Withdraw = False,
    yes: Yes = False,
    org: OrgSlug = None,
    as_json: AsJson = False,
) -> None:
    """Read what a manifest changes, and let a restricted realm's runs use it."""
    from cliq.cli.remote import Remote
    from cliq.cli.team.approving import decide

    decide(Remote.connect(org), "agent", agent, realm, withdraw=withdraw, yes=yes, as_json=as_json)
