"""IBM's ContextForge, the nearest registry that can be installed, set up to contact nobody."""

import os
import secrets
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx
import psycopg

from tools.bench.rig import UNIQUE, rate
from tools.bench.samples import TOPICS, manifest
from tools.local_hub import free_port
from tools.services import Postgres

_ADMIN = "admin@example.com"
_ON = ("AUTH_REQUIRED", "SSRF_ALLOW_LOCALHOST")
_OFF = (
    *("RATE_LIMITING_ENABLED", "RATE_LIMITING_REDIS_ENABLED", "MCPGATEWAY_CATALOG_ENABLED"),
    *("MCPGATEWAY_CATALOG_AUTO_HEALTH_CHECK", "LLMCHAT_ENABLED", "DCR_ENABLED"),
    *("OAUTH_DISCOVERY_ENABLED", "OTEL_ENABLE_OBSERVABILITY", "PLUGINS_ENABLED"),
)
_SECRETS = (
    *("JWT_SECRET_KEY", "AUTH_ENCRYPTION_SECRET", "PLATFORM_ADMIN_PASSWORD"),
    *("DEFAULT_USER_PASSWORD", "BASIC_AUTH_PASSWORD"),
)
_COPY = """
INSERT INTO a2a_agents
SELECT (jsonb_populate_record(seed, jsonb_build_object(
  'id', md5(n::text), 'name', 'agent-' || n, 'slug', 'agent-' || n,
  'description', 'Reads and writes records about topic' || lpad(mod(n, 100)::text, 3, '0')))).*
FROM a2a_agents seed, generate_series(1, %s) n
"""


@dataclass(frozen=True)
class ContextForge:
    pid: int
    url: str
    token: str
    agent_id: str

    def rate(self, work: str, seconds: int) -> float:
        path = {
            "register": "a2a",
            "get one": f"a2a/{self.agent_id}",
            "list 50": "a2a?limit=50",
            "search": f"search?q={TOPICS[7]}&entity_types=agents&limit=50",
        }[work]
        body = _registration(self.url, UNIQUE) if work == "register" else None
        return rate(f"{self.url}/v1/{path}", self.token, seconds, body)


@contextmanager
def running(environment: Path, postgres: Postgres, agents: int) -> Iterator[ContextForge]:
    with psycopg.connect(postgres.url, autocommit=True) as admin:
        admin.execute("CREATE DATABASE contextforge")
    database, port = postgres.url.removesuffix("postgres") + "contextforge", free_port()
    url, programs = f"http://127.0.0.1:{port}", environment.absolute() / "bin"
    env = {
        **dict.fromkeys(_ON, "true"),
        **dict.fromkeys(_OFF, "false"),
        **{name: f"Aa1!{secrets.token_urlsafe(32)}" for name in _SECRETS},
        "PATH": os.environ["PATH"],
        "HOST": "127.0.0.1",
        "PORT": str(port),
        "DATABASE_URL": database.replace("postgres://", "postgresql+psycopg://"),
        "DB_POOL_SIZE": "20",
        "CACHE_TYPE": "memory",
        "PLATFORM_ADMIN_EMAIL": _ADMIN,
        "MCPGATEWAY_A2A_MAX_AGENTS": "100000",
        "HEALTH_CHECK_INTERVAL": "86400",
        "LOG_LEVEL": "ERROR",
    }
    serve = f"mcpgateway.main:app -k uvicorn.workers.UvicornWorker -w 2 -b 127.0.0.1:{port} -t 120"
    issue = f"-m mcpgateway.utils.create_jwt_token -u {_ADMIN} --admin --exp 600"
    with tempfile.TemporaryDirectory() as folder:
        quiet: dict[str, Any] = {"env": env, "cwd": folder, "stderr": subprocess.DEVNULL}
        server = subprocess.Popen(
            [programs / "gunicorn", *serve.split()], stdout=subprocess.DEVNULL, **quiet
        )
        try:
            token = subprocess.check_output(
                [programs / "python", *issue.split()], text=True, **quiet
            ).split()[-1]
            agent_id = _register_first(url, token)
            with psycopg.connect(database, autocommit=True) as copier:
                copier.execute(_COPY, [agents - 1])
                copier.execute("VACUUM ANALYZE")
            yield ContextForge(server.pid, url, token, agent_id)
        finally:
            server.terminate()
            server.wait()


def _register_first(url: str, token: str) -> str:
    for _ in range(180):
        with suppress(httpx.TransportError):
            httpx.get(f"{url}/health")
            break
        time.sleep(1)
    headers = {"Authorization": f"Bearer {token}"}
    reply = httpx.post(
        f"{url}/v1/a2a", json=_registration(url, "seed"), headers=headers, timeout=120
    )
    return str(reply.raise_for_status().json()["id"])


def _registration(own_url: str, name: str) -> dict[str, Any]:
    content = manifest(name)
    agent = {"name": name, "description": content["description"], "agent_type": "generic"}
    about = {"endpoint_url": f"{own_url}/health", "tags": ["bench"], "config": content}
    return {"agent": agent | about, "visibility": "public"}
