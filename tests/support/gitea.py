"""A real Gitea on loopback, below a path, with the maintainer `ada` and her colleague `grace`."""

import os
import subprocess
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import httpx

from tests.support.programs import program
from tests.support.repositories import git, repository
from tests.support.servers import eventually
from tools.local_hub import free_port

CONFIG = """\
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
WORK_PATH = {folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = {url}/
{tls}
USE_SUB_URL_PATH = true
LOCAL_ROOT_URL = {url}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[webhook]
ALLOWED_HOST_LIST = loopback
[cron.update_checker]
ENABLED = false
[queue]
TYPE = channel
[indexer]
ISSUE_INDEXER_TYPE = db
"""
PASSWORD = "a-long-password"

_numbers = count(1)


@dataclass
class Gitea:
    url: str
    token: str = ""  # without one, it signs in with the password

    @property
    def settings(self):
        return {"provider": "gitea", "gitea.base_url": self.url, "gitea.token": self.token}

    def call(self, method, path, **body):
        url, auth = f"{self.url}/api/v1/{path}", ("ada", self.token or PASSWORD)
        reply = httpx.request(method, url, auth=auth, json=body or None, verify=False, timeout=60)
        assert reply.is_success, reply.text
        return reply.json() if reply.content else None

    def new_token(self, *scopes):
        about = {"name": f"token{next(_numbers)}", "scopes": scopes}
        return Gitea(self.url).call("POST", "users/ada/tokens", **about)["sha1"]

    def project(self, folder, files=None, *, is_private=True):
        """A new repository, and a clone of it that has no credentials."""
        about = {"name": f"shop{next(_numbers)}", "private": is_private}
        made = Gitea(self.url).call("POST", "user/repos", **about)
        project = Project(self, made["full_name"], repository(folder, files))
        git(folder, "remote", "add", "origin", made["clone_url"])
        project.git("push", "-q", "origin", "main")
        # Gitea hears of the push from a queue, and until then has no pull requests there.
        eventually(lambda: not self.call("GET", f"repos/{project.name}")["empty"])
        return project


@dataclass
class Project:
    gitea: Gitea
    name: str
    folder: Path

    def call(self, method, path, **body):
        return self.gitea.call(method, f"repos/{self.name}/{path}", **body)

    def git(self, *words):
        """As its maintainer."""
        header = f"http.extraHeader=Authorization: token {self.gitea.token}"
        return git(self.folder, "-c", header, *words)

    def heads(self):
        lines = self.git("ls-remote", "--heads", "origin").splitlines()
        return {name.removeprefix("refs/heads/"): id for id, name in map(str.split, lines)}


@contextmanager
def running_gitea(folder, pem=None):
    """With `pem`, a file of its certificate and key, it speaks HTTPS."""
    port = free_port()
    gitea = Gitea(f"{'https' if pem else 'http'}://127.0.0.1:{port}/forge")
    tls = f"PROTOCOL = https\nCERT_FILE = {pem}\nKEY_FILE = {pem}" if pem else ""
    (folder / "app.ini").write_text(CONFIG.format(folder=folder, port=port, url=gitea.url, tls=tls))
    command = [program("gitea"), "--config", folder / "app.ini"]
    options = {"cwd": folder, "env": {"PATH": os.environ["PATH"], "HOME": str(folder)}}
    with (
        (folder / "gitea.log").open("w") as log,
        subprocess.Popen([*command, "web"], stdout=log, stderr=log, **options) as server,
    ):
        try:
            eventually(lambda: server.poll() is not None or _answers(gitea.url), patience=120)
            assert server.poll() is None, (folder / "gitea.log").read_text()
            account = ["--username=ada", f"--password={PASSWORD}", "--email=ada@example.test"]
            create = ["admin", "user", "create", "--admin", "--must-change-password=false"]
            subprocess.run([*command, *create, *account], check=True, stdout=log, **options)
            grace = {"username": "grace", "email": "grace@example.test", "password": PASSWORD}
            gitea.call("POST", "admin/users", must_change_password=False, **grace)
            gitea.token = gitea.new_token("write:repository", "write:issue", "read:user")
            yield gitea
        finally:
            server.kill()


def _answers(url):
    with suppress(httpx.TransportError):
        return httpx.get(f"{url}/api/v1/version", verify=False).is_success
    return False
