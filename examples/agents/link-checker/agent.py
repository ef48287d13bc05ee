"""Finds the broken links in the workspace's Markdown files."""

import re
import subprocess
from collections.abc import Iterator
from http.client import HTTPException
from pathlib import Path
from urllib.parse import unquote
from urllib.request import urlopen

from cliq.sdk import AgentOutput, StandardAgent, StandardContext

LINK = re.compile(r"\]\(([^()\s]+)[^()]*\)")
CODE = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)
SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:|//")


class LinkChecker(StandardAgent):
    def on_invoke(self, ctx: StandardContext) -> AgentOutput:
        files = files_matching(ctx.phase_inputs["paths"])
        checked, broken = 0, []
        for done, file in enumerate(files):
            ctx.progress(f"Checking {file}", 100 * done / len(files))
            for line, link in links_in(file):
                works = self.check(ctx, file, link)
                checked += works is not None
                if works is False:
                    ctx.log.warn(f"{file}:{line}: {link}")
                    broken.append({"file": str(file), "line": line, "link": link})

        summary = f"Links checked: {checked}. Broken: {len(broken)}."
        if broken:
            report = "".join("{file}:{line}: {link}\n".format(**each) for each in broken)
            ctx.submit_artifact({"name": "broken-links.txt", "content": report})
        if len(broken) > ctx.phase_inputs["allowed_failures"]:
            ctx.error("broken_links", summary)
        return {"text": summary, "data": broken}

    def check(self, ctx: StandardContext, file: Path, link: str) -> bool | None:
        """Whether the link works, or None for one that is not followed."""
        if not SCHEME.match(link):
            path = unquote(re.split("[#?]", link)[0])
            return (Path(f".{path}") if path.startswith("/") else file.parent / path).exists()
        if not ctx.phase_inputs["external"] or not link.startswith(("http://", "https://")):
            return None
        try:
            with urlopen(link, timeout=float(ctx.settings["timeout_seconds"])):
                return True
        except (OSError, HTTPException, UnicodeError):
            return False


def files_matching(patterns: list[str]) -> list[Path]:
    """Without those that Git ignores."""
    names = {str(path) for pattern in patterns for path in Path().glob(pattern) if path.is_file()}
    command = ["git", "check-ignore", "--stdin", "-z"]
    ignored = subprocess.run(command, input="\0".join(names), capture_output=True, text=True).stdout
    return [Path(name) for name in sorted(names - set(ignored.split("\0")))]


def links_in(file: Path) -> Iterator[tuple[int, str]]:
    prose = CODE.sub(lambda code: "\n" * code[0].count("\n"), file.read_text("utf-8", "replace"))
    for number, line in enumerate(prose.split("\n"), 1):
        yield from ((number, link) for link in LINK.findall(line))


if __name__ == "__main__":
    LinkChecker("link-checker").start()
