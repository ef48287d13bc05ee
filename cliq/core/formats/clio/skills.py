"""A blueprint's skills. CLIO reads them leniently, so no fault in one is an error."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import partial
from pathlib import PurePosixPath

from cliq.core.documents import UNSTORABLE, Document
from cliq.core.formats.clio.experts import Expert
from cliq.core.formats.clio.markdown import Page
from cliq.core.wording import nearest, quote

SKILL_FILE = re.compile(r"skills/(?:(?:.*/)?SKILL|[^/]+)\.md")


@dataclass(frozen=True)
class Skill:
    name: str
    names: tuple[str, ...]  # all that an expert may call it
    description: str
    body: str
    document: Document
    path: str


def read_skill(page: Page) -> Skill:
    path = PurePosixPath(page.path)
    place = path.parent.name if path.name == "SKILL.md" else path.stem
    name = _field(page, "name") or place
    first_line = page.body.partition("\n")[0].lstrip("# ")[:240]
    page.document.downgrade_errors()
    description = _field(page, "description") or first_line
    return Skill(name, (name, place), description, page.body, page.document, page.path)


def _field(page: Page, key: str) -> str:
    """From the frontmatter, which is read line by line if it is not YAML."""
    if page.document.readable:
        return UNSTORABLE.sub("", page.meta[key].as_typed() or "").strip()
    found = re.search(rf"^{key}:(.*)", page.document.source or "", re.M)
    return found[1].strip().strip("\"'") if found else ""


def check_skills(expert: Expert, names: Collection[str]) -> None:
    for name, place in expert.skills.items():
        if name not in names:
            message = f"The blueprint has no skill {quote(name)}, so CLIO must find it elsewhere."
            place.warn("unknown_skill", message, partial(_hint, name, names), near=name)


def _hint(name: str, names: Collection[str]) -> str:
    match = nearest(name, names)
    return f"Did you mean {quote(match)}?" if match else f"Add {quote(f'skills/{name}/SKILL.md')}."
