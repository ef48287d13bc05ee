"""schemathesis over the Hub's own OpenAPI document.

No generated address is ever contacted. The Hub has no mail server, git host or OAuth grant, no
real daemon is there to start an MCP server, and every webhook's `url` is the Hub's own address.
"""

import json
import random
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from copy import deepcopy
from typing import Any
from urllib.parse import quote, unquote, urlencode

import hypothesis
import schemathesis
from hypothesis.errors import Unsatisfiable
from schemathesis import Case, GenerationMode, checks
from schemathesis.errors import FailureGroup

from tools.faults.site import Caller, Site
from tools.faults.things import Things

_CHECKS: list[Any] = [
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]
# After one of these succeeds, the things are made anew. That is slow, so they get fewer examples.
_SPENDING = re.compile(
    r"delete|remove|revoke|leave|deregister|cancel|complete|resume|members/update", re.I
)
# Fields that no schema requires, though some routes need them.
_NEEDED = (
    *("org_id", "realm_id", "name", "team", "files", "username"),
    *("id", "description", "runtime", "entry", "org_file"),
)
# What a schema allows or JSON can carry, but a database, a header or a number type may not.
AWKWARD: list[Any] = [
    *("", " ", "a\0b", "\ud800", "x" * 300, "é" * 5000, "a\r\nb", "%", "NaN", "9" * 5000, "İß"),
    *(-1, 2**31, 2**63, 10**400, 1e308, 0.5, True, None, [], [None], {}),
    *({"\0": "\0"}, {"\ud800": "\ud800"}, {"a": 2**70}, json.loads("[" * 300 + "]" * 300)),
]


def fuzz(site: Site, routes: str, examples: int, seed: int) -> None:
    with site.serving(workers=1, HUB_WEBHOOK_ALLOWED_NETWORKS="127.0.0.1/32") as owner:
        colleague = Caller(site, site.hub.bootstrap("other", "bo").token)
        own_address = f"{site.hub.url}/v1/health"
        Fuzzer(site, lambda: Things(owner, colleague, own_address), seed).cover(examples, routes)


class Fuzzer:
    def __init__(self, site: Site, new_things: Callable[[], Things], seed: int) -> None:
        self.site, self._new_things, self.things = site, new_things, new_things()
        self.seed, self.random = seed, random.Random(seed)

    def cover(self, examples: int, routes: str = "") -> None:
        document = self.site.http.get("/v1/openapi.json").json()
        for found in schemathesis.openapi.from_dict(document).get_all_operations():
            operation = found.ok()  # type: ignore[union-attr]
            if not re.search(routes, operation.label):
                continue
            share = examples // 5 + 1 if _SPENDING.search(operation.label) else examples
            self._cover(_cases(operation, share, self.seed))

    def _cover(self, cases: list[Case[Any]]) -> None:
        """The plainest case goes from both callers. Whoever may use the route sends them all."""
        roles = ("sender",) if "triggers/receive" in cases[0].path else ("person", "daemon")
        first = {role: self._send(cases[0], role, realism=1) for role in roles}
        statuses = set(first.values())
        for role in [role for role in roles if first[role] != 403] or roles:
            for case in cases:
                statuses.add(self._send(case, role, realism=0.8))
                statuses.add(self._send(case, role, realism=1, is_awkward=True))
        self.site.tally.count("operations")
        if min(statuses) >= 300:
            self.site.tally.count(f"never accepted: {cases[0].operation.label} {sorted(statuses)}")

    def _send(self, case: Case[Any], role: str, *, realism: float, is_awkward: bool = False) -> int:
        label, tally = case.operation.label, self.site.tally
        request = self._request(case, realism, is_awkward)
        reply = getattr(self.things, role).send(**request)
        if reply is None or reply.is_server_error:
            tally.fault(f"{label} failed on {request!r:.600}")
            return 500
        try:
            case.validate_response(reply, checks=_CHECKS)
        except FailureGroup as failures:
            for failure in failures.exceptions:
                tally.fault(f"{label} {reply.status_code}: {' '.join(str(failure).split()):.300}")
        if reply.is_success and _SPENDING.search(label):
            self.things = self._new_things()
        return int(reply.status_code)

    def _request(self, case: Case[Any], realism: float, is_awkward: bool) -> dict[str, Any]:
        """`realism` is the chance that a real value replaces a generated one."""
        real = self.things.values_for(case.path)
        body: Any = case.body if isinstance(case.body, dict | list | str | float | bytes) else None
        if isinstance(body, dict):
            body = {**{name: real[name] for name in _NEEDED if name in real}, **body}
        path, query = dict(case.path_parameters or {}), {"org_id": "", **(case.query or {})}
        for part in (path, query, body):
            for name in sorted(real.keys() & part.keys()) if isinstance(part, dict) else ():
                if self.random.random() < realism:
                    part[name] = real[name]
        body = deepcopy(body)
        if is_awkward:
            places = [*places_in(body)] or [*places_in(path), *places_in(query)]
            container, key = self.random.choice(places)
            container[key] = self.random.choice(AWKWARD)
        if fixed := self.things.fixed_for(case.path):
            body = {**body, **fixed} if isinstance(body, dict) else None
            query |= fixed
        if not isinstance(body, bytes):
            body = b"" if body is None else json.dumps(body).encode()
        return {"route": _route(case.path, path, query), "method": case.method, "content": body}


def _cases(operation: Any, examples: int, seed: int) -> list[Case[Any]]:
    """Two thirds follow the schema, the plainest first, and the rest break it."""
    cases: list[Case[Any]] = []

    def keep(case: Case[Any]) -> None:
        cases.append(case)

    broken = examples // 3
    counts = {GenerationMode.POSITIVE: examples - broken, GenerationMode.NEGATIVE: broken}
    for mode in (mode for mode, count in counts.items() if count):
        settings = hypothesis.settings(
            max_examples=counts[mode],
            database=None,
            deadline=None,
            derandomize=False,
            phases=[hypothesis.Phase.generate],
            suppress_health_check=list(hypothesis.HealthCheck),
        )
        given: Any = hypothesis.given(operation.as_strategy(generation_mode=mode))
        with suppress(Unsatisfiable):  # a route without input cannot be called wrongly
            hypothesis.seed(seed)(settings(given(keep)))()
    return cases


def _route(template: str, path: dict[str, Any], query: dict[str, Any]) -> str:
    parts = {name: quote(unquote(str(each)), "", errors="replace") for name, each in path.items()}
    return f"{template.format_map(parts).removeprefix('/v1/')}?{urlencode(query, errors='replace')}"


def places_in(value: Any) -> Iterator[tuple[Any, Any]]:
    """Each container in a JSON value, with each of its keys."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places_in(value[key])
