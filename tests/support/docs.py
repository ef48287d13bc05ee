"""The pages of the manual, with their code blocks and the commands in those."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).resolve().parents[2]
DOCS = ROOT / "docs"
PAGES = [
    ROOT / "README.md",
    *sorted(ROOT.glob("examples/**/README.md")),
    *sorted(DOCS.rglob("*.md")),
]


@dataclass
class Block:
    language: str
    text: str
    saved_as: str | None  # the file that the paragraph before it tells the reader to make

    @property
    def lines(self):
        """As a shell reads them: with continued lines joined, and without lines of comment."""
        lines = self.text.replace("\\\n", "").splitlines()
        return [line for line in lines if line.strip() and not line.startswith("#")]


def name_of(page):
    return str(page.relative_to(ROOT))


@cache
def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text())


def blocks(page):
    before = ""
    for token in tokens(page):
        if token.type == "inline":
            before = token.content
        elif token.type == "fence":
            path = re.search(r"Save\s+this\s+as\s+`([^`]+)`", before)
            yield Block(token.info, token.content, path and path[1])
            before = ""


def code_spans(page):
    children = (child for token in tokens(page) for child in token.children or [])
    return [child.content for child in children if child.type == "code_inline"]
