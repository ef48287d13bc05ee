"""`cliq member`: the commands and their options."""

from typing import Annotated

import typer

from cliq.terminal.options import AsJson, OrgSlug, Role, Yes

app = typer.Typer(no_args_is_help=True, help="Invite people to an org, and manage their roles.")


Person = Annotated[str, typer.Argument(metavar="PERSON", help="A username or an email address.")]
Email = Annotated[str, typer.Argument(metavar="EMAIL", help="The invited address.")]
RevokeTokens = Annotated[
    bool,
    typer.Option("--revoke-tokens", help="Also revoke the org's tokens that this person made."),
]


@app.command("list")
def list_members(
    words: Annotated[
        str | None, typer.Argument(metavar="WORDS", help="Part of a name or an address.")
    ] = None,
    role: Annotated[Role | None, typer.Option(help="Only those with this role.")] = None,
    without_second_factor: Annotated[
        bool, typer.Option("--without-second-factor", help="Only those who have none.")
    ] = False,
    org: OrgSlug = None,
    as_json: AsJson = False,
) -> None:
    """List or search the org's members."""
    from cliq.cli.member.managing import Members

    Members(org, as_json=as_json).show(words, role, without_second_factor=without_second_factor)


@app.command()
def invite(
    email: Email,
    role: Annotated[Role, typer.Option(help="The role that they get.")] = Role.MEMBER,
    org: OrgSlug = None,
    as_json: AsJson = False,
) -> None:
    """Invite someone, and print the link this once."""
    from cliq.cli.member import inviting

    inviting.invite(email, role, org, as_json=as_json)


@app.command()
def invitations(org: OrgSlug = None, as_json: AsJson = False) -> None:
    """List the open invitations."""
    from cliq.cli.member import inviting

    inviting.list_invitations(org, as_json=as_json)


@app.command()
def uninvite(email: Email, yes: Yes = False, org: OrgSlug = None, as_json: AsJson = False) -> None:
    """Revoke an invitation."""
    from cliq.cli.member import inviting

    inviting.revoke(email, org, yes=yes, as_json=as_json)


@app.command()
def join(as_json: AsJson = False) -> None:
    """Accept an invitation. Paste its link when asked, or pipe it in."""
    from cliq.cli.member import inviting

    inviting.accept(as_json=as_json)


@app.command("role")
def change_role(
    person: Person,
    role: Annotated[Role, typer.Argument(metavar="ROLE", help="member, operator, admin or owner.")],
    revoke_tokens: RevokeTokens = False,
    yes: Yes = False,
    org: OrgSlug = None,
    as_json: AsJson = False,
) -> None:
    """Change a member's role."""
    from cliq.cli.member.managing import Members

    Members(org, as_json=as_json).change_role(person, role, revoke_tokens=revoke_tokens, yes=yes)


@app.command()
def remove(
    person: Person,
    revoke_tokens: RevokeTokens = False,
    yes: Yes = False,
    org: OrgSlug = None,
    as_json: AsJson = False,
) -> None:
    """Remove a member from the org."""
    from cliq.cli.member.managing import Members

    Members(org, as_json=as_json).remove(person, revoke_tokens=revoke_tokens, yes=yes)


@app.command()
def leave(
    revoke_tokens: Annotated[
        bool, typer.Option("--revoke-tokens", help="Also revoke the org's tokens that you made.")
    ] = False,
    yes: Yes = False,
    org: OrgSlug = None,
    as_json: AsJson = False,
) -> None:
    """Leave the org."""
    from cliq.cli.member.managing import Members

    Members(org, as_json=as_json).leave(revoke_tokens=revoke_tokens, yes=yes)


@app.command()
def tokens(
    person: Person,
    revoke: Annotated[bool, typer.Option("--revoke", help="Revoke them all.")] = False,
    yes: Yes = False,
    org: OrgSlug = None,
    as_json: AsJson = False,
) -> None:
    """List the service and shared realm tokens that a member made, and may have a copy of."""
    from cliq.cli.member.managing import Members

    members = Members(org, as_json=as_json)
    if revoke:
        members.revoke_tokens(person, yes=yes)
    else:
        members.show_tokens(person)


@app.command()
def require_second_factor(
    off: Annotated[bool, typer.Option("--off", help="Stop requiring one.")] = False,
    yes: Yes = False,
    org: OrgSlug = None,
    as_json: AsJson = False,
) -> None:
    """Shut out the members who have no second factor, until they add one."""
    from cliq.cli.member.managing import Members

    Members(org, as_json=as_json).require_second_factor(required=not off, yes=yes)
