"""Going past each limit that the docs state, and timing the refusal."""

import base64
import io
import json
import time
import uuid
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any

import httpx

from tools.faults import samples
from tools.faults.site import MB, Caller, Site
from tools.faults.stand_in import Held, StandIn
from tools.local_hub import PASSWORD

_QUICK = 2.0  # seconds
_NUMBERS = count()

Send = Callable[[], httpx.Response | None]


@dataclass(frozen=True)
class Excess:
    """`send` succeeds, or is refused for another reason, `allowed` times before it is stopped."""

    limit: str
    status: int
    naming: str
    send: Send
    allowed: int = 0


def exceed(site: Site) -> None:
    with site.serving(
        HUB_WEBHOOK_ALLOWED_NETWORKS="127.0.0.1/32", HUB_OPEN_SIGNUP="true", HUB_PROXY_COUNT="1"
    ) as owner:
        for excesses in (
            _of_manifests,
            _of_teams,
            _of_formats,
            _of_runs,
            _of_webhooks,
            _of_sign_in,
        ):
            for excess in excesses(owner):
                _try(site, excess)


def _try(site: Site, excess: Excess) -> None:
    earlier = [
        reply and reply.status_code for reply in (excess.send() for _ in range(excess.allowed))
    ]
    site.tally.expect(f"{excess.limit}, refused early", excess.status in earlier, False)
    started = time.monotonic()
    reply = excess.send()
    seconds = time.monotonic() - started
    site.tally.count(f"ms to refuse past {excess.limit}", round(seconds * 1000))
    if reply is None or reply.status_code != excess.status or excess.naming not in reply.text:
        site.tally.fault(f"{excess.limit}: {reply} {reply and reply.text!r:.300}")
    elif seconds > _QUICK:
        site.tally.fault(f"{excess.limit}: refused slowly")


def _post(caller: Caller, route: str, /, **body: Any) -> Send:
    content = json.dumps(body)
    return lambda: caller.send(route, content=content)


def _of_manifests(owner: Caller) -> Iterator[Excess]:
    def register(text: str) -> Send:
        return _post(owner, "agents/register", manifest=text)

    laughs = "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}*a{n}]\n" for n in range(12))
    echoes = f"a: &a {'x' * 100_000}\nb: [{'*a, ' * 50}*a]"
    yield Excess("a request's 16 MB", 413, "16 MB", register("x" * 17 * MB))
    yield Excess("a manifest's 1 MB", 413, "1 MB", register("x" * (MB + 1)))
    yield Excess("128 levels", 422, "128", register("a: " + "[" * 100_000))
    yield Excess("100,000 values", 422, "100,000", register(f"a0: &a0 x\n{laughs}"))
    yield Excess("4 MB of aliases", 422, "4 MB", register(echoes))
    owner.data("agents/register", manifest=samples.manifest("helper"))
    settings = {"values": {"region": "x" * 65_537}}
    setting = _post(owner, "agents/update_settings", name="helper", settings=settings)
    yield Excess("a setting's 64 KB", 413, "64 KB", setting)


def _of_teams(owner: Caller) -> Iterator[Excess]:
    def team(name: str, phases: int, fields: str = "agent: echo") -> dict[str, str]:
        listed = "".join(f"  - {{name: p{number}, {fields}}}\n" for number in range(phases))
        return {"team.yml": f"name: {name}\nversion: 1.0.0\nphases:\n{listed}"}

    def publish(files: dict[str, str]) -> Send:
        return _post(owner, "teams/publish", files=files)

    def around(inner: str) -> str:
        return f'type: team, team: "@acme/{inner}"'

    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as bundle:
        bundle.writestr("README.md", bytes(100 * MB))
    zipped = _post(owner, "teams/publish", data_base64=base64.b64encode(packed.getvalue()).decode())
    yield Excess("a bundle's 10 MB", 413, "10 MB", zipped)
    yield Excess("a bundle's 1,000 files", 413, "1,000", publish({str(n): "" for n in range(1001)}))
    yield Excess("team.yml's 1 MB", 413, "1 MB", publish({"team.yml": "#" * (MB + 1)}))
    yield Excess("2,000 phases", 422, "2,000", publish(team("long", 2001)))
    owner.data("teams/publish", files=team("level-0", 200))
    yield Excess("20,000 phases", 422, "20,000", publish(team("wide", 101, around("level-0"))))
    for level in range(8):
        owner.data("teams/publish", files=team(f"level-{level + 1}", 1, around(f"level-{level}")))
    yield Excess("8 nested teams", 422, "8", publish(team("deep", 1, around("level-8"))))


def _of_formats(owner: Caller) -> Iterator[Excess]:
    def install(files: dict[str, str]) -> Send:
        return _post(owner, "agent-blueprints/install", files=files)

    def import_(text: str) -> Send:
        return _post(owner, "runs/import", format="clearideas", text=text)

    def events(number: int, runs: int) -> str:
        same = {"type": "run.started", "attempt": 1, "timestamp": "2026-01-01T00:00:00Z"}
        each = ({"id": f"e{n}", "runId": f"r{n % runs}", "sequence": n + 1} for n in range(number))
        return "\n".join(json.dumps(event | same) for event in each)

    many = {"AGENT.md": "", **{str(number): "" for number in range(1000)}}
    yield Excess("a blueprint's 1,000 files", 413, "1,000", install(many))
    yield Excess("a blueprint's 10 MB", 413, "10 MB", install({"AGENT.md": "x" * (10 * MB + 1)}))
    yield Excess("100 blueprints", 413, "100", install({f"{n}/AGENT.md": "" for n in range(101)}))
    yield Excess("an import's 8 MB", 413, "8 MB", import_("x" * (8 * MB + 1)))
    yield Excess("an import's 20,000 events", 413, "20,000", import_(events(20_001, 1)))
    yield Excess("an import's 1,000 runs", 413, "1,000", import_(events(1001, 1001)))


def _of_runs(owner: Caller) -> Iterator[Excess]:
    owner.data("teams/publish", files=samples.team("job"))
    fleet = owner.for_daemons(owner.site.realm_id)
    daemon = StandIn(fleet)
    owner.data("runs/enqueue", team="job")
    chain = daemon.poll()
    run = chain[0]
    run.report("runs/create")

    def upload(content: bytes | Iterator[bytes]) -> Send:
        query = {"run_id": run.id, "phase": "work", "name": "large"}
        return lambda: fleet.send("artifacts/upload", params=query, content=content)

    def nest() -> httpx.Response | None:
        chain.append(Held(daemon, str(uuid.uuid4()), run.lease_id))
        return fleet.send("runs/create", json=chain[-1].body(parent_run_id=chain[-2].id))

    inputs = _post(owner, "runs/enqueue", team="job", inputs={"text": "x" * MB})
    requirement = _post(owner, "runs/enqueue", team="job", requirement="x" * 100_001)
    events = run.body(events=[{"event_type": "step", "created_at": 0}] * 300_000)
    yield Excess("1 MB of inputs", 413, "1 MB", inputs)
    yield Excess("a requirement's 100,000 characters", 422, "100000", requirement)
    yield Excess(
        "5,000 events at once", 422, "5,000", _post(fleet, "runs/report_activity", **events)
    )
    yield Excess("an artifact's 50 MB", 413, "50 MB", upload(bytes(50 * MB + 1)))
    yield Excess("an artifact's 50 MB, chunked", 413, "50 MB", upload(iter([bytes(MB)] * 51)))
    yield Excess("16 nested runs", 422, "16", nest, allowed=15)


def _of_webhooks(owner: Caller) -> Iterator[Excess]:
    own = f"{owner.site.hub.url}/v1/health"
    first = owner.data("webhooks/create", name="first", url=own)["webhook"]["id"]

    def create(url: str) -> Send:
        return lambda: owner.send(
            "webhooks/create", json={"name": f"n{next(_NUMBERS)}", "url": url}
        )

    yield Excess("a webhook URL's 2,000 characters", 422, "2,000", create(own + "x" * 2000))
    yield Excess("20 webhooks", 409, "20", create(own), allowed=19)
    test = _post(owner, "webhooks/test", webhook_id=first)
    yield Excess("30 webhook tests a minute", 429, "30", test, allowed=30)


def _of_sign_in(owner: Caller) -> Iterator[Excess]:
    """Each claims an address of its own in `X-Forwarded-For`, so that it meets one limit alone."""
    http = owner.site.http

    def sign_in(address: int, username: str, password: str) -> Send:
        return lambda: http.post(
            "/v1/session/create",
            json={"username": username or f"nobody-{next(_NUMBERS)}", "password": password},
            headers={"X-Forwarded-For": f"127.0.1.{address}"},
        )

    def sign_up() -> httpx.Response:
        form = {"csrfmiddlewaretoken": http.cookies["csrftoken"]}
        return http.post("/accounts/signup/", data=form, headers={"X-Forwarded-For": "127.0.1.4"})

    yield Excess("30 sign-ins a minute", 429, "too many", sign_in(1, "ada", PASSWORD), allowed=30)
    yield Excess("10 wrong passwords an address", 429, "too many", sign_in(2, "", "no"), allowed=10)
    yield Excess(
        "5 wrong passwords an account", 429, "too many", sign_in(3, "ada", "no"), allowed=5
    )
    http.get("/accounts/signup/")
    yield Excess("20 sign-ups a minute", 429, "", sign_up, allowed=20)
