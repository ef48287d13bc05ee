"""The commands that write files: `cliq team init`, `install` and `schema`."""

import json
import re
import shlex
from collections.abc import Mapping
from pathlib import Path

from cliq.cli.remote import Remote
from cliq.core.errors import CliqError
from cliq.core.teams import TEAM_FILE
from cliq.terminal import output

_STARTER = """\
name: "{name}"
version: 0.1.0
description: Say in a line what this team does.

inputs:
  - name: topic
    default: something
    description: What to write about

phases:
  - name: write
    commands:
      - run: echo Notes on {{{{inputs.topic}}}} > notes.md

  # A gate judges earlier work. If a command fails, it sends the work back.
  - name: check
    type: gate
    depends_on: [write]
    commands:
      - run: test -s notes.md
"""


def init(folder: Path, *, as_json: bool) -> None:
    if (folder / TEAM_FILE).exists():
        raise CliqError(f"{folder / TEAM_FILE} exists already.", "Name another folder.")
    words = re.findall("[a-z0-9]+", folder.resolve().name.lower())
    name = "-".join(words).lstrip("0123456789-")[:64] or "my-team"
    _write(folder, {TEAM_FILE: _STARTER.format(name=name)})
    if as_json:
        output.show_json({"name": name, "path": str(folder / TEAM_FILE)})
    else:
        output.say("Started ", (name, "bold"), f" in {folder / TEAM_FILE}.")
        output.say(f"Next: cliq team validate {shlex.quote(str(folder))}")


def install(
    label: str, folder: Path | None, org_slug: str | None, *, force: bool, as_json: bool
) -> None:
    remote, ref = Remote.for_team(label, org_slug)
    source, folder = remote.download(ref), folder or Path(ref.name)
    files = source.bundle.files
    differing = [
        str(folder / path)
        for path, text in files.items()
        if (folder / path).exists() and (folder / path).read_bytes() != text.encode()
    ]
    if differing and not force:
        hint = "Name another folder, or add --force."
        raise CliqError(f"This would overwrite {', '.join(differing)}.", hint)
    _write(folder, files)
    for role in sorted(folder.glob("roles/*.md")):
        if f"roles/{role.name}" not in files:
            output.warn(f"{role} is not part of this version, and was left as it is.")
    if as_json:
        about = {"team": str(source.ref.unpinned), "version": source.ref.version}
        output.show_json({**about, "path": str(folder), "files": list(files)})
    else:
        output.say("Installed ", (str(source.ref), "bold"), f" in {folder}.")


def save_schema(file: Path, org_slug: str | None, *, as_json: bool) -> None:
    remote = Remote.connect(org_slug)
    schema = remote.call("teams/get_schema")
    if as_json:
        output.show_json(schema)
        return
    _write(file.parent, {file.name: json.dumps(schema, indent=2) + "\n"})
    output.say(
        f"Saved the schema of {remote.org.slug} as {file}. In a team.yml beside it, start with:"
    )
    output.say(f"# yaml-language-server: $schema=./{file.name}")


def _write(folder: Path, files: Mapping[str, str]) -> None:
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(text.encode())
