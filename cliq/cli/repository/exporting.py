"""`cliq export`: writing an org's files into a folder."""

from pathlib import Path

from cliq.cli.remote import Remote
from cliq.cli.repository.gathering import own_files
from cliq.core.errors import CliqError
from cliq.core.paths import inside, plain_path
from cliq.core.problems import Problem
from cliq.core.wording import listing
from cliq.terminal import output

_SECONDS = 600


def export(folder: Path, org_slug: str | None, *, force: bool, as_json: bool) -> None:
    remote = Remote.connect(org_slug)
    remote.hub.timeout = _SECONDS
    reply = remote.call("orgs/export")
    contents = {plain_path(name, CliqError): text.encode() for name, text in reply["files"].items()}
    try:
        _write(folder, contents, force=force)
    except OSError as error:
        raise CliqError(f"Cannot write {error.filename}: {error.strerror}.") from None
    problems = [*map(Problem.from_dict, reply["problems"]), *_strays(folder, contents)]
    if as_json:
        about = {"org": remote.org.slug, "path": str(folder), "files": sorted(contents)}
        output.show_json({**about, "problems": [problem.as_dict() for problem in problems]})
    else:
        output.show_problems(problems, "")
        output.say("Exported ", (remote.org.slug, "bold"), f" to {folder}.")


def _write(folder: Path, contents: dict[str, bytes], *, force: bool) -> None:
    paths = {name: inside(folder, name) for name in contents}
    differing = [
        n for n, path in paths.items() if path.exists() and path.read_bytes() != contents[n]
    ]
    if differing and not force:
        hint = "Name another folder, or add --force."
        raise CliqError(f"This would overwrite {listing(differing, 'and')} in {folder}.", hint)
    for name, path in paths.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents[name])


def _strays(folder: Path, contents: dict[str, bytes]) -> list[Problem]:
    """What is no part of the export, and which `cliq apply` would take for one."""
    found = [*own_files(folder), *sorted(folder.glob("teams/*/roles/*.md"))]
    names = (path.relative_to(folder).as_posix() for path in found)
    message = "This is not from the org, and was left as it is."
    return [Problem("warning", "stray_file", message, file=n) for n in names if n not in contents]
