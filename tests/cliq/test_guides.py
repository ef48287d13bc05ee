"""The guides work as they are printed, for one reader with one Hub and one daemon."""

import json
import os
import re
import shutil

import pytest

from tests.cliq.conftest import Machine
from tests.support.docs import ROOT
from tests.support.fence import FENCE
from tests.support.mcp_wiki import over_sse
from tests.support.model_apis import Model, Say
from tests.support.packages import OFFLINE, add_wheel
from tests.support.reader import SECRET, Reader
from tests.support.receiver import Receiver
from tests.support.repositories import git, repository
from tests.support.servers import eventually

pytestmark = pytest.mark.slow

SPENDER = """\
from cliq.sdk import StandardAgent

class Spender(StandardAgent):
    def on_invoke(self, ctx):
        for _ in range(2):
            ctx.wait_for_budget()
            ctx.report_usage({"model": "gpt-4o", "tokens_in": 9, "cost_usd": 1.52, "wait": False})
        return "Spent."

Spender().start()
"""


@pytest.fixture(scope="module")
def reader(new_hub, tmp_path_factory):
    """They have read Getting started, which leaves their daemon running."""
    folder = tmp_path_factory.mktemp("reader")
    shutil.copytree(ROOT / "examples", folder / "examples")
    with new_hub(folder / "hub", HUB_WEBHOOK_ALLOWED_NETWORKS="127.0.0.1/32", **FENCE) as hub:
        hub.start()
        owner = hub.bootstrap("acme", "ada")
        env = {
            "PATH": os.environ["PATH"],
            "PYTHONPATH": str(ROOT),
            "HOME": str(folder),
            "CLIQ_HOME": str(folder / ".cliqrc"),
            "CLIQ_API_URL": hub.url,
            "CLIQ_TOKEN": owner.token,
            "SSL_CERT_DIR": str(folder),  # spares each command the loading of every authority
            "LC_ALL": "C.UTF-8",
            "UV_FIND_LINKS": str(add_wheel(folder, "humanize", "4.12.3").parent),
            **OFFLINE,
            **FENCE,
        }
        reader = Reader(Machine(folder, env), hub, owner)
        try:
            skip = ("make run", ". .venv", "cliq login")
            reader.follow("getting-started", skip=skip, refused="cliq check")
            yield reader
        finally:
            reader.stop()
    assert "Traceback" not in hub.log + reader.daemon.log


@pytest.fixture
def follow(reader):
    return lambda name, **options: reader.follow(f"guides/{name}", **options)


def test_getting_started(reader):
    printed = reader.follow("getting-started")

    for promised in ("input_missing", "no_capable_daemon", "Welcome to the team, Ada", "completed"):
        assert promised in printed


@pytest.mark.parametrize(
    ("guide", "promised"),
    [
        ("write-an-agent", "HELLO"),
        ("run-a-team-locally", "completed"),
        ("use-an-earlier-result", "Second release is 2.0.0"),
        ("skip-retry-and-clean-up", "shipping, and lint is failed"),
        ("ask-for-a-review", "Is this ready to go out?"),
        ("remember-between-runs", "OPS-7 was triaged before."),
        ("invite-people", "token="),
    ],
)
def test_a_guide_that_stands_alone(follow, guide, promised):
    assert promised in follow(guide)


def test_a_python_agent_gets_its_dependencies(reader, follow):
    follow("write-an-agent")

    follow("give-an-agent-dependencies", skip=("cd", "npm", "cliq agent init", "export"))

    program = reader.machine.home / "agents/shout/agent.py"
    program.write_text(f"import humanize\n{program.read_text()}")
    assert "HELLO" in reader.type("cliq run ./loud")


def test_the_readme_runs_a_first_pipeline(reader):
    skip = ("make", ". .venv", "cliq login", "cliqd", "cliq agent", "cliq run @cliq/issue-to-pr")

    assert "Hello, world!" in reader.follow("../README", skip=skip)


def test_publishing_and_running(follow):
    assert "@acme/nightly" in follow("publish-a-team")
    assert "Built from main" in follow("run-a-team")


def test_running_from_ci(reader, follow):
    follow("publish-a-team")
    reader.machine.env["BUILD_ID"] = "4711"
    reader.type("cliq agent init my-agent --dir .")

    printed = follow("run-from-ci", skip="export")

    assert re.search(r"Queued \S+ \((.*)\)", printed)[1] in printed.partition('{"ok":true')[2]


def test_triggers(reader, follow):
    follow("publish-a-team")

    printed = follow("start-runs-with-triggers", skip="curl")

    assert "Built from main" in printed
    assert "whsec_" in printed


def test_a_budget_stops_a_run_until_it_is_raised(reader, follow):
    follow("publish-a-team")
    follow("start-runs-with-triggers", skip="curl")
    reader.type("cliq agent init spender")
    reader.machine.write(".cliqrc/agents/spender/agent.py", SPENDER)
    team = "name: costly\nversion: 1.0.0\nphases: [{name: spend, agent: spender}]"
    reader.machine.write("costly/team.yml", team)
    reader.type("cliq agent register spender")
    reader.type("cliq team publish costly")

    printed = follow("cap-what-a-run-spends", replace={"@acme/nightly": "@acme/costly"})

    assert "The run has cost $1.52, and its budget is $1.50." in printed
    assert "$3.04" in printed


def test_branches_and_maps(reader, follow):
    (reader.machine.folder / "src").mkdir()
    shop = repository(reader.machine.folder / "src/shop", {"notes.md": "Untidy \n"})

    assert "released.txt" in follow("give-each-run-a-branch")
    reader.type("cliq logs stamp-1 --follow")
    assert "Stamp the release" in git(shop, "log", "--all")

    # Following would wait for the review, which a person gives in another window.
    follow("run-a-team-for-each-item", replace={"--follow": "--name tidy"})
    reader.type("cliq review tidy --pass")
    assert "Committed on cliq/" in reader.type("cliq logs tidy --follow")


def test_agents_in_other_formats(reader, follow):
    """The Clear Ideas agent is set up but not started, since its runtime comes from npm."""
    with Model() as model:
        model.key = SECRET
        model.script = [Say(json.dumps({"answer": "Twelve herons.", "left_out": []}))]
        printed = follow(
            "run-agents-in-other-formats",
            replace={
                "https://models.example.com": model.url,
                "https://helpdesk.example.com": model.url,
                "model medium": "model small",
                "register ticket-digest": "register examples/formats/ticket-digest",
            },
            skip=("cp -r examples/formats/ticket-digest", "cliq run @acme/digest"),
        )

    assert re.search(r"report \| Flagged .*ghostscript", printed)
    assert "Reed Marsh" in str(model.requests[0].json)


def test_secrets_and_realms(reader, follow):
    reader.machine.write("new-key.txt", f"{SECRET}-2")

    assert "api_key" in follow("set-a-secret", replace={"2027": "2099"})
    assert "prod" in follow(
        "restrict-a-realm", skip=("cliqd", "cliq realm add", "cliq team appr", "cliq agent appr")
    )
    assert "bitbucket" in follow("compare-and-undo-settings", skip="cliq settings undo")


def test_mcp_servers(reader, follow, tmp_path):
    with over_sse(tmp_path / "calls", SECRET) as url:
        replace = {
            "https://wiki.example.com/mcp": url,
            '"X-Api-Key": "abc123"': f'"X-Key": "{SECRET}"',
        }
        follow("add-an-mcp-server", replace=replace)
        reader.type("cliq mcp enable claude-code wiki --on-hub")
        replace = {"github": "wiki", "get_file_contents search_code": "read search"}
        assert "erase" in follow("test-an-mcp-server", replace=replace)

    follow("share-mcp-servers-with-editors")
    assert "wiki" in json.loads((reader.machine.folder / ".mcp.json").read_text())["mcpServers"]


def test_webhooks(reader, follow):
    with Receiver() as receiver:
        printed = follow(
            "receive-webhooks", replace={"https://alerts.example.com": receiver.origin}
        )
        made = json.JSONDecoder().raw_decode(printed)[0]["data"]
        reader.type("cliq run @cliq/hello-world")
        eventually(lambda: receiver.received)
        reader.owner.data("webhooks/delete", webhook_id=made["webhook"]["id"])

    assert receiver.received[0].verified(made["secret"])["type"] == "run.finished"


def test_an_export_matches_the_org(follow):
    assert "to create" not in follow("keep-an-org-in-git").replace("0 to create", "")
