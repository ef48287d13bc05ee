"""Staged copies: the blueprints of a source, read and checked but not yet stored."""

import hashlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace

from catalog.blueprints import git
from catalog.refusals import within_limits
from cliq.core.formats import CheckedManifest, Submission
from cliq.core.formats.base import FolderError
from cliq.core.formats.clio import check_folder
from cliq.core.formats.clio.blueprint import Blueprint
from cliq.core.formats.clio.folders import Folder, folders_in
from cliq.core.wording import quote, suggest, with_hint
from hub.common.errors import InvalidError

Files = Callable[[], Mapping[str, bytes]]  # called where a `FolderError` becomes a refusal


@dataclass(frozen=True)
class Staged:
    blueprint: Blueprint
    checked: CheckedManifest


def stage(source: Files | git.Revision, scope: str, only: str = "") -> list[Staged]:
    """`only` picks one blueprint of a marketplace, by its id or its folder."""
    with _refusals("source" if isinstance(source, git.Revision) else "files"):
        if isinstance(source, git.Revision):
            commit, folders = git.fetch(source)
            origin = {**vars(source), "source_kind": "git", "commit": commit}
        else:
            folders, origin = folders_in(source()), {"source_kind": "path"}
        origin = {**origin, "source_id": source_id(origin), "scope": scope}
        staged = [_check(folder, origin, is_one=len(folders) == 1) for folder in folders]
    chosen = [
        each for each in staged if only in ("", each.blueprint.id, each.blueprint.folder.path)
    ]
    if not chosen:
        hint = suggest(only, [each.blueprint.id for each in staged])
        message = f"The source has no blueprint {quote(only)}."
        raise InvalidError(with_hint(message, hint), field="blueprint_id")
    return chosen


def source_id(origin: Mapping[str, str]) -> str:
    """As CLIO makes it."""
    named = f"{origin.get('source', '')}\n{origin.get('ref', '')}"
    return f"src_{hashlib.sha256(named.encode()).hexdigest()[:12]}"


def _check(folder: Folder, origin: Mapping[str, str], *, is_one: bool) -> Staged:
    blueprint, checked = check_folder(folder, Submission(None, None if is_one else folder.path))
    return Staged(blueprint, replace(checked, origin=origin))


@contextmanager
def _refusals(field: str) -> Iterator[None]:
    try:
        with within_limits(field):
            yield
    except FolderError as error:
        raise InvalidError(f"{error} {error.hint}", field=field) from None
