"""`cliq mcp export`, `publish` and `unpublish`."""

import sys

import typer

from cliq.cli.remote import Remote
from cliq.core.errors import CliqError
from cliq.core.wording import quote
from cliq.terminal import output


def export(org: str | None, editor: str, realm: str | None, *, as_json: bool) -> None:
    remote = Remote.connect(org)
    realm_id = remote.realm_id(realm or None)
    exported = remote.call("mcp/export", format=editor, realm_id=realm_id)
    if as_json:
        output.show_json(exported)
        return
    print(exported["text"], end="", flush=True)
    for note in exported["notes"]:
        output.say(("note: ", "cyan"), note, err=True)
    if exported["servers"]:
        output.say(f"Add these servers to {exported['path']}.", err=True)
    else:
        output.warn(f"{remote.org.slug} has no MCP server that can be exported.")


def publish(org: str | None, name: str, digest: str | None, *, as_json: bool) -> None:
    remote = Remote.connect(org)
    if digest is None and (digest := _preview(remote, name, as_json=as_json)) is None:
        return
    published = remote.call("mcp/publish", name=name, digest=digest)
    if as_json:
        output.show_json(published)
    else:
        output.say("Published ", (name, "bold"), f" in the registry {published['feed_url']}.")


def unpublish(org: str | None, name: str, *, as_json: bool) -> None:
    remote = Remote.connect(org)
    reply = remote.call("mcp/unpublish", name=name)
    if as_json:
        output.show_json(reply)
    else:
        output.say((name, "bold"), f" is {'no longer' if reply['unpublished'] else 'not'} public.")


def _preview(remote: Remote, name: str, *, as_json: bool) -> str | None:
    """The digest of what the person has agreed to; None if there is nothing more to do."""
    preview = remote.call("mcp/preview_publish", name=name)
    output.show_json(preview if as_json else preview["server"])
    if as_json:
        return None
    for note in preview["notes"]:
        output.warn(note)
    if preview["status"] == "published":
        output.say(f"This is published already, at {preview['feed_url']}.", err=True)
        return None
    output.say(f"Anyone who can reach {preview['feed_url']} will be able to read this.", err=True)
    if not (sys.stdin.isatty() and typer.confirm("Publish it?", err=True)):
        hint = f"To publish exactly this, repeat the command with `--confirm {preview['digest']}`."
        raise CliqError(f"{quote(name)} was not published.", hint)
    return str(preview["digest"])
