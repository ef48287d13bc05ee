"""As much of Gitea as `@cliq/issue-to-pr` uses, with one repository and one issue."""

import asyncio
import os
import subprocess
from collections.abc import Mapping
from email import message_from_bytes
from pathlib import Path
from typing import Any

from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

REPOSITORY, ISSUE_NUMBER = "acme/shop", 12
ISSUE_TITLE = "A discount can leave a fraction of a cent"
ISSUE = {
    "title": ISSUE_TITLE,
    "body": "With 15% off 19.99, the basket shows 16.9915. It should show 16.99.",
    "user": {"login": "reporter"},
}
FILES = {
    ".gitignore": "__pycache__/\n*.untidy\n",
    "README.md": "# Shop  \n\nThe prices of an imaginary shop.  \n",
    "CHANGES.md": "# Changes\n\n- Discounts. \n",
    "prices.py": "def discounted(cents, percent):\n    return cents * (100 - percent) / 100\n",
    "test_prices.py": ("from prices import discounted\n\nassert discounted(1000, 10) == 900\n"),
}


class GitHost:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.pulls: list[dict[str, Any]] = []
        self.comments: list[dict[str, Any]] = []
        api, issue = f"/api/v1/repos/{REPOSITORY}", f"issues/{ISSUE_NUMBER}"
        self.routes = [
            Route("/api/v1/user", JSONResponse({"login": "stand-in"})),
            Route(api, JSONResponse({"default_branch": "main"})),
            Route(f"{api}/{issue}", JSONResponse(ISSUE)),
            Route(f"{api}/{issue}/comments", self._comments, methods=["GET", "POST"]),
            Route(f"{api}/pulls", self._pulls, methods=["GET", "POST"]),
            Route(f"/{REPOSITORY}.git/{{path:path}}", self._git_over_http, methods=["GET", "POST"]),
            Route(f"/{REPOSITORY}/{{page:path}}", self._page),
        ]

    def create(self, url: str, clone: Path) -> None:
        """Make the repository, and a clone of it."""
        clone.mkdir()
        for name, text in FILES.items():
            (clone / name).write_text(text)
        bare = str(self._folder / f"{REPOSITORY}.git")
        for command in (
            ["init", "--initial-branch=main"],
            ["config", "user.name", "Demo"],
            ["config", "user.email", "demo@example.com"],
            ["add", "."],
            ["commit", "--message", "Add discounts"],
            ["clone", "--bare", ".", bare],
            ["remote", "add", "origin", f"{url}/{REPOSITORY}.git"],
        ):
            self._git(*command, cwd=clone)

    def _git(self, *arguments: str, env: Mapping[str, str] = {}, **options: Any) -> bytes:
        env = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1", **env}
        command = ["git", *arguments]
        return bytes(subprocess.check_output(command, env=env, stderr=subprocess.PIPE, **options))

    async def _comments(self, request: Request) -> Response:
        if request.method == "GET":
            return JSONResponse(self.comments)
        self.comments.append(await request.json() | {"id": len(self.comments) + 1})
        return JSONResponse(self.comments[-1], 201)

    async def _pulls(self, request: Request) -> Response:
        if request.method == "GET":
            return JSONResponse(self.pulls)
        pull, number = await request.json(), ISSUE_NUMBER + len(self.pulls) + 1
        pull |= {end: {"ref": pull[end], "repo_id": 1} for end in ("head", "base")}
        pull |= {"number": number, "html_url": f"{request.base_url}{REPOSITORY}/pulls/{number}"}
        self.pulls.append(pull)
        return JSONResponse(pull, 201)

    async def _page(self, request: Request) -> Response:
        parts = ["A stand-in git host", f"Issue {ISSUE_NUMBER}: {ISSUE_TITLE}\n{ISSUE['body']}"]
        parts += [f"Comment: {each['body']}" for each in self.comments]
        parts += [f"Pull request {p['number']}: {p['title']}\n{p['body']}" for p in self.pulls]
        return PlainTextResponse("\n\n".join(parts))

    async def _git_over_http(self, request: Request) -> Response:
        env = {
            "GIT_PROJECT_ROOT": str(self._folder),
            "GIT_HTTP_EXPORT_ALL": "1",
            "REMOTE_USER": "stand-in",  # or it takes no push
            "REQUEST_METHOD": request.method,
            "PATH_INFO": request.url.path,
            "QUERY_STRING": request.url.query,
            "CONTENT_TYPE": request.headers.get("Content-Type", ""),
        }
        sent = await request.body()
        output = await asyncio.to_thread(self._git, "http-backend", env=env, input=sent)
        head, _, body = output.partition(b"\r\n\r\n")
        headers = message_from_bytes(head)
        return Response(
            body, int(headers.get("Status", "200")[:3]), media_type=headers["Content-Type"]
        )
