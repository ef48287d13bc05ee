"""`cliq team approve` and `cliq agent approve`."""

import sys

import typer

from cliq.cli.remote import Remote
from cliq.terminal import output

_STYLES = {"+": "green", "-": "red", "@": "dim"}


def decide(
    remote: Remote, kind: str, label: str, realm: str, *, withdraw: bool, yes: bool, as_json: bool
) -> None:
    """`kind` is `team` or `agent`. What gets approved is the content that was shown."""
    body = {kind: label, "realm_id": remote.hub.realm(remote.org, realm).id}
    if withdraw:
        reply = remote.call(f"{kind}s/withdraw_approval", **body)
    else:
        proposal = remote.call(f"{kind}s/get_approval", **body)
        output.say(f"Compared with {proposal['compared_with'] or 'nothing'}:", err=True)
        for change in proposal["changes"]:
            output.say((change["path"], "bold"), err=True)
            for line in change["lines"]:
                output.say((line, _STYLES.get(line[:1], "")), err=True)
        if not yes and sys.stdin.isatty():
            typer.confirm(f"Approve it for {realm}?", abort=True, err=True)
        reply = remote.call(f"{kind}s/approve", **body, digest=proposal["digest"])
    if as_json:
        output.show_json(reply)
    else:
        output.say((label, "bold"), f" is {'no longer ' if withdraw else ''}approved for {realm}.")
