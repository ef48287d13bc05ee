"""`cliq member invite`, `invitations`, `uninvite` and `join`."""

from urllib.parse import parse_qs

from cliq.cli import entering
from cliq.cli.remote import Remote
from cliq.core.errors import CliqError
from cliq.core.wording import quote, suggest
from cliq.machine.credentials import current_hub
from cliq.terminal import output
from cliq.terminal.confirming import confirm


def invite(email: str, role: str, org_slug: str | None, *, as_json: bool) -> None:
    """Only the link goes to standard output."""
    remote = Remote.connect(org_slug)
    made = remote.call("invitations/create", email=email, role=role)
    if as_json:
        output.show_json(made)
        return
    terms = f" to {remote.org.slug} as {role}, until {output.moment(made['expires_at'])}."
    output.say("Invited ", (made["email"], "bold"), terms, err=True)
    mail = "A link was mailed to them" if made["mailed"] else "No mail was sent, so pass this on"
    output.say(f"{mail}. This link will not be shown again.", err=True)
    output.say_plainly(made["link"])


def list_invitations(org_slug: str | None, *, as_json: bool) -> None:
    invitations = Remote.connect(org_slug).every("invitations/get")
    if as_json:
        output.show_json(invitations)
    elif invitations:
        rows = (
            (each["email"], each["role"], each["invited_by"], output.moment(each["expires_at"]))
            for each in invitations
        )
        output.show_table(rows, ("EMAIL", "ROLE", "INVITED BY", "EXPIRES"))
    else:
        output.say("There are no open invitations. Make one with `cliq member invite EMAIL`.")


def revoke(email: str, org_slug: str | None, *, yes: bool, as_json: bool) -> None:
    remote = Remote.connect(org_slug)
    ids = {each["email"].casefold(): each["id"] for each in remote.every("invitations/get")}
    if email.casefold() not in ids:
        message = f"{remote.org.slug} has no open invitation for {quote(email)}."
        raise CliqError(message, suggest(email, ids))
    confirm(f"revoke the invitation of {email}", yes=yes)
    reply = remote.call("invitations/revoke", invitation_id=ids[email.casefold()])
    output.show_result(reply, "Revoked the invitation of ", (email, "bold"), ".", as_json=as_json)


def accept(*, as_json: bool) -> None:
    hub, link = current_hub(), entering.credential("Link")
    token, *_ = parse_qs(link.partition("?")[2]).get("token", [link])
    joined = hub.call("invitations/accept", token=token)
    if as_json:
        output.show_json(joined)
    else:
        output.say("You are in ", (joined["org_slug"], "bold"), f" as {joined['role']}.")
