"""The built-ins that need no model, and the example agent."""

import json
import re
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from cliq.core.builtins import builtin_manifests, builtin_paths, earlier_manifests
from cliq.engine.invocation import Command, Output, ReviewRequest, Verdict
from cliq.machine.agents_path import AgentsPath
from cliq.protocol.reports import ReviewerGroup
from tests.support.manifests import EXAMPLES

GOOD, BAD = Command(["true"]), Command(["echo red; exit 2"], name="tests")
GRAVE = Command(["false"], escalate_on_fail=True)


class Mirror(BaseHTTPRequestHandler):
    """Replies with what it was sent. `/to/URL` redirects, and `/gone` is a 404."""

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        moved = self.path.startswith("/to/")
        self.send_response(307 if moved else 404 if self.path == "/gone" else 200)
        if moved:
            self.send_header("Location", self.path.removeprefix("/to/") or self.path)
        self.end_headers()
        self.wfile.write(json.dumps([self.command, self.headers["X-Key"], body]).encode())

    do_POST = do_PUT = do_GET


@pytest.fixture(scope="module")
def sites():
    servers = [HTTPServer(("127.0.0.1", 0), Mirror) for _ in range(2)]
    for server in servers:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield [f"http://127.0.0.1:{server.server_port}" for server in servers]
    for server in servers:
        server.shutdown()
        server.server_close()


def test_every_built_in_has_a_program_or_is_the_engines_own_work():
    bare = [
        name for name, path in builtin_paths().items() if not path.with_name("agent.py").exists()
    ]
    assert bare == ["exec", "team"]


def test_the_built_ins_are_those_that_the_manual_lists():
    page = (EXAMPLES.parent / "docs/reference/built-in-agents.md").read_text()
    agents = page.partition("| `rule` |")[0]
    assert sorted(re.findall(r"^\| \[?`([\w-]+)`", agents, re.MULTILINE)) == list(builtin_paths())


def test_a_released_pin_finds_todays_agent():
    for released in (checked.spec for checked in earlier_manifests()):
        found = AgentsPath([], pytest.fail).resolve(released.name, released.version).spec
        assert found == replace(builtin_manifests()[released.name].spec, version=released.version)


@pytest.mark.parametrize(
    ("commands", "targets", "verdict"),
    [
        ([GOOD, GOOD], ["a"], Verdict("PASS", "Every check passed.")),
        ([BAD, GOOD], ["a", "b"], Verdict("ROUTE", "`tests` exited with code 2.\nred", "a")),
        ([BAD], [], Verdict("ESCALATE", "`tests` exited with code 2.\nred")),
        ([GOOD, GRAVE], ["a"], Verdict("ESCALATE", "`false` exited with code 1.")),
    ],
)
def test_auto_gate_follows_its_commands(bench, commands, targets, verdict):
    assert bench.run("auto-gate", is_gate=True, commands=commands, route_targets=targets) == verdict


def test_hug_publishes_the_files_and_asks_for_a_review(bench):
    (bench.workspace / "docs").mkdir()
    (bench.workspace / "docs/plan.md").write_text("The plan")
    (bench.workspace / "json.py").write_text("raise SystemExit('from the workspace')")
    (bench.folder / "private.md").write_text("Not for review")
    (bench.workspace / "link.md").symlink_to(bench.folder / "private.md")
    group = {"policy": "any", "channels": ["ada"]}
    review = {"reviewers": [group], "timeout": 30, "message": "Ship?"}
    fields = {"review": review | {"artifacts": ["**/*.md", "*.pdf"]}, "role": "Mind the dates."}
    assert bench.run("hug", is_gate=True, fields=fields, commands=[BAD]) == ReviewRequest(
        "Ship?\n\nMind the dates.\n\n- tests: failed\n\n"
        "`link.md` is not attached. The log says why.",
        (ReviewerGroup(**group),),
        30,
    )
    assert bench.artifacts == {"docs/plan.md": b"The plan"}
    assert "No file matches `*.pdf`" in bench.logged
    assert "`link.md` is outside the workspace" in bench.logged


def test_curl_keeps_replies_sends_files_and_tells_no_other_site_its_headers(bench, sites):
    here, there = sites
    (bench.workspace / "report").write_text("all well")
    key = {"headers": {"X-Key": 7}}
    sources = [
        {"name": "in/got", "url": f"{here}/to/{here}/", **key},
        {"name": "posted", "url": here, "body": {"a": 1}},
        {"name": "moved", "url": f"{here}/to/{there}/", **key},
    ]
    targets = [{"name": "sent", "url": here, "file": "report", "method": "put"}]
    result = bench.run("curl", fields={"sources": sources, "target_entries": targets})
    assert [json.loads((bench.workspace / each["name"]).read_text()) for each in sources] == [
        ["GET", "7", ""],
        ["POST", None, '{"a": 1}'],
        ["GET", None, ""],
    ]
    assert result.text.endswith('### sent\n["PUT", null, "all well"]')
    assert result.data[0] == {"name": "in/got", "status": 200, "size": 16}


@pytest.mark.parametrize(
    ("name", "url", "reason"),
    [
        ("a", "{site}/gone", "HTTP 404"),
        ("a", "{site}/to/", "redirected more than 10 times"),
        ("a", "{dead}", "refused"),
        ("/a/b", "{site}", "outside the workspace"),
    ],
)
def test_curl_says_why_a_request_failed(bench, sites, dead_address, name, url, reason):
    url = url.format(site=sites[0], dead=dead_address)
    result = bench.run("curl", fields={"sources": [{"name": name, "url": url}]})
    assert (result.code, reason in result.message) == ("request_failed", True)
    assert not list(bench.workspace.iterdir())


@pytest.mark.parametrize(
    ("agent", "fields", "reason"),
    [
        ("curl", {"sources": [{"name": "a", "url": "file:///s3cr3t"}]}, "http or https"),
        ("curl", {"sources": [{"name": "../s3cr3t", "url": "http://a.test"}]}, "inside the"),
        ("hug", {"review": {"reviewers": [{"policy": "s3cr3t"}]}}, "`any` or `all`"),
        ("hug", {"review": {"reviewers": [], "timeout": "s3cr3t"}}, "must be a number"),
    ],
)
def test_a_value_that_only_the_daemon_knew_is_held_to_the_same_rules(bench, agent, fields, reason):
    result = bench.run(agent, fields=fields, is_gate=agent == "hug")
    assert result.code == "bad_input"
    assert reason in result.message
    assert "s3cr3t" not in result.message


def test_the_link_checker_example_finds_broken_links(bench, sites, monkeypatch):
    monkeypatch.setenv("CLIQ_AGENTS_PATH", str(EXAMPLES / "agents"))
    text = f"[a](a.md#top) `[b](code)`\n[c](lost.md) [d]({sites[0]}/) [e]({sites[0]}/gone)"
    (bench.workspace / "a.md").write_text(text)
    assert bench.run("link-checker", fields={"paths": ["*.md"], "allowed_failures": 1}) == Output(
        "Links checked: 2. Broken: 1.", [{"file": "a.md", "line": 2, "link": "lost.md"}]
    )
    assert bench.artifacts == {"broken-links.txt": b"a.md:2: lost.md\n"}
    result = bench.run("link-checker", fields={"paths": ["*.md"], "external": True})
    assert (result.code, result.message) == ("broken_links", "Links checked: 4. Broken: 2.")
