"""`cliq apply` and `cliq export`."""

from pathlib import Path
from typing import Annotated

import typer

from cliq.terminal import output
from cliq.terminal.options import AsJson, OrgSlug

app = typer.Typer()

Folder = Annotated[Path, typer.Argument(metavar="FOLDER", help="The top of the repository.")]


def _show_schema(wanted: bool) -> None:
    if wanted:
        from cliq.core.org_file import org_file_schema

        output.show_json(org_file_schema())
        raise typer.Exit


@app.command()
def apply(
    folder: Folder,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Print the plan, and change nothing.")
    ] = False,
    prune: Annotated[
        bool, typer.Option("--prune", help="Remove what the folder does not have.")
    ] = False,
    fail_on_break: Annotated[
        bool, typer.Option("--fail-on-break", help="Refuse if a team or a trigger would break.")
    ] = False,
    schema: Annotated[
        bool,
        typer.Option(
            "--schema", callback=_show_schema, is_eager=True, help="Print cliq.yml's JSON Schema."
        ),
    ] = False,
    org: OrgSlug = None,
    as_json: AsJson = False,
) -> None:
    """Make the org match a folder: its agents, its teams and its cliq.yml."""
    from cliq.cli.repository import applying

    applying.apply(
        folder, org, dry_run=dry_run, prune=prune, fail_on_break=fail_on_break, as_json=as_json
    )


@app.command()
def export(
    folder: Folder,
    force: Annotated[
        bool, typer.Option("--force", help="Overwrite the files that differ.")
    ] = False,
    org: OrgSlug = None,
    as_json: AsJson = False,
) -> None:
    """Write the org as a folder for `cliq apply`, without any secret's value."""
    from cliq.cli.repository import exporting

    exporting.export(folder, org, force=force, as_json=as_json)
