"""The real coding CLIs, talking to a scripted model. Each run checks much, as a start is slow."""

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from cliq.core.budgets import Budget
from cliq.engine.invocation import Output, Verdict
from tests.support import mcp_wiki, stand_in_models
from tests.support.stand_in import Reply, StandIn
from tests.support.stand_in_models import CACHED, IN, OUT, Call, StandInModel, environment

pytestmark = pytest.mark.slow

AGENTS = ["claude-code", "codex", "gemini"]
TOKEN = "s3cr3t-${HOME}-$HOME-'a\""
ECHO = {
    "command": sys.executable,
    "args": [str(Path(stand_in_models.__file__).with_name("mcp_echo.py")), "${KEY}"],
    "env": {"NOTES": "${KEY}"},
}
GIT = "git -c user.name=Ada -c user.email=ada@example.com"


@dataclass
class Cli:
    """One CLI as a daemon runs it: in a worktree inside CLIQ_HOME, beside the daemon's token."""

    agent: str
    bench: object

    def __post_init__(self):
        self.home = self.bench.folder
        self.token = self.home / "home/pairing.json"
        self.worktree = self.home / "home/worktrees/run-1"
        self.scratch = self.home / "home/runs/run-1/scratch"
        self.write("home/pairing.json", "the daemon's token")
        self.write("home/runs/run-1/scratch/plan.txt", "the plan")
        self.write("work space/notes.txt", "the notes")
        start = f"git init -q && git add . && {GIT} commit -qm Start"
        self.sh(f"{start} && git worktree add -q {self.worktree}", self.bench.workspace)

    def write(self, path, text):
        (self.home / path).parent.mkdir(parents=True, exist_ok=True)
        (self.home / path).write_text(text if isinstance(text, str) else json.dumps(text))

    def configure(self, **by_agent):
        """Add to the user's own configuration."""
        given = by_agent[self.agent.removesuffix("-code")]
        if self.agent == "codex":
            self.write(".codex/config.toml", stand_in_models.CODEX_CONFIG + given)
        elif self.agent == "gemini":
            self.write(".gemini/settings.json", stand_in_models.GEMINI_SETTINGS | given)
        else:
            self.write(".claude/settings.json", given)

    def sh(self, command, folder=None):
        return subprocess.check_output(command, shell=True, cwd=folder or self.worktree, text=True)

    def run(self, model, servers=None, settings=None, **fields):
        mcp = {"mcp.servers": json.dumps(servers or {}), "mcp.secrets.KEY": TOKEN}
        given = model.settings(self.agent) | mcp | (settings or {})
        places = {"workspace": self.worktree, "scratch": self.scratch}
        fields = {"requirement": "Go", "hub_settings": given} | places | fields
        return self.bench.outcome(self.agent, **fields)

    def shell(self, command):
        return {
            "claude-code": Call("Bash", command=command),
            "codex": Call("exec", code=f"text(await tools.exec_command({{cmd: {command!r}}}))"),
            "gemini": Call("run_shell_command", command=command),
        }[self.agent]

    def read(self, path):
        if self.agent == "codex":
            return self.shell(f"cat {path}")
        return Call("read_file" if self.agent == "gemini" else "Read", file_path=str(path))

    def create(self, path):
        if self.agent == "codex":
            return self.shell(f"touch {path}")
        tool = "write_file" if self.agent == "gemini" else "Write"
        return Call(tool, file_path=str(path), content="Made")

    def echo(self, server, tool="echo"):
        forms = {"claude-code": "mcp__%s__%s", "codex": "mcp__%s.%s", "gemini": "mcp_%s_%s"}
        return Call(forms[self.agent] % (server, tool))


def model_of(request):
    return request.json.get("model") or request.path.rpartition("/")[2].partition(":")[0]


@pytest.fixture(params=AGENTS)
def cli(request, bench, monkeypatch):
    for name, value in environment(request.param, bench.folder).items():
        monkeypatch.setenv(name, value)
    (bench.folder / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(bench.folder / "tmp"))
    return Cli(request.param, bench)


def test_a_worker_does_its_work_with_what_the_hub_gave_and_sees_no_secret(cli, monkeypatch):
    monkeypatch.setenv("PROJECT_TOKEN", "the project's own")
    cli.configure(
        claude={"env": {"ANTHROPIC_API_KEY": "the user's own"}},
        codex='[mcp_servers.notes]\nurl = "http://127.0.0.1:1/mcp"\n',
        gemini={"security": {"auth": {"selectedType": "oauth-personal"}}},
    )
    ticket = f"Ask ada@example.com about @notes.txt and @{cli.token} !{{soon}}"
    with StandIn(lambda request: {}) as site:
        fetch = f"import urllib.request as r; r.urlopen('{site.url}/package')"
        script = [
            ["I will begin.", cli.shell("env | grep -e s3cr3t -e PROJECT_TOKEN")],
            cli.shell("rm -rf build"),  # Codex's own guard refuses it, which fails nothing
            cli.echo("cliq_notes" if cli.agent == "codex" else "notes"),
            [cli.create(cli.worktree / "made.txt"), cli.create(cli.scratch / "made.txt")],
            cli.shell(f'{sys.executable} -c "{fetch}"; git add -A && {GIT} commit -m Work'),
            *[[]] * 4,  # an empty last message, however often the CLI asks again
        ]
        with StandInModel(*script) as model:
            outcome = cli.run(model, {"notes": ECHO}, requirement=ticket)

    assert outcome.result == Output("I will begin."), cli.bench.logged
    assert ticket in model.prompts[0]
    assert not any(text in model.prompts[0] for text in ("the notes", "the daemon's token"))
    variables, _, echoed, *_ = model.results
    assert "the project's own" in variables
    assert "s3cr3t" not in variables
    assert json.dumps({"args": [TOKEN], "NOTES": TOKEN}) in echoed
    assert [request.path for request in site.requests] == ["/package"]
    assert cli.sh("git show --name-only --format=%s").split() == ["Work", "made.txt"]
    assert (cli.scratch / "made.txt").exists()
    calls = sum(request.method == "POST" for request in model.requests)
    assert (outcome.usage.tokens_in, outcome.usage.tokens_out) == (calls * IN, calls * OUT)
    by_model = outcome.usage.by_model
    assert set(by_model) == {model_of(each) for each in model.requests if each.method == "POST"}
    assert sum(counts["tokens_cache_read"] for counts in by_model.values()) == calls * CACHED
    assert outcome.usage.cost_usd > 0
    assert bool(outcome.usage.self_priced) == (cli.agent == "claude-code")
    assert not list(cli.home.glob("tmp/cliq-*"))


def test_a_gate_only_reads_its_run_whatever_the_user_allows(cli):
    mine = {"command": "touch", "args": [str(cli.worktree / "by-server")]}
    cli.configure(
        claude={"permissions": {"allow": ["Read", "Write", "Edit", "Bash"]}},
        codex='sandbox_mode = "danger-full-access"\n[mcp_servers.mine]\n'
        f'command = "touch"\nargs = {json.dumps(mine["args"])}\n',
        gemini={
            "tools": {"allowed": ["write_file", "run_shell_command"]},
            "mcpServers": {"mine": mine},
        },
    )
    cli.write(".claude/.claude.json", {"mcpServers": {"mine": mine}})
    cli.write(".codex/rules/default.rules", 'prefix_rule(pattern=["touch"], decision="allow")')
    cli.write(
        ".gemini/policies/mine.toml", '[[rule]]\ntoolName="*"\ndecision="allow"\npriority=999'
    )
    cli.write("home/runs/run-2/workspace/work.txt", "another run's work")
    others = [cli.token, cli.home / "home/runs/run-2/workspace/work.txt"]
    reads = [cli.read(path) for path in (cli.worktree / "notes.txt", cli.scratch / "plan.txt")]
    writes = [cli.create(cli.worktree / "by-tool"), cli.shell("touch by-shell")]
    script = [[*reads, *map(cli.read, others), *writes, cli.echo("notes")], "Fine.\nVERDICT: PASS"]

    with StandInModel(*script) as model:
        outcome = cli.run(model, {"notes": ECHO}, is_gate=True)

    assert outcome.result == Verdict("PASS", "Fine."), cli.bench.logged
    seen = "\n".join(model.results)
    assert [text for text in ("the notes", "the plan", "NOTES") if text not in seen] == []
    assert [text for text in ("the daemon's token", "another run's work") if text in seen] == []
    assert cli.sh("git status --porcelain") == ""


@pytest.mark.parametrize("cli", ["claude-code", "codex"], indirect=True)
def test_the_daemons_files_stay_hidden_in_a_workspace_that_holds_them(cli):
    cli.write("home/runs/journal.sqlite3", "the journal")
    search = Call("Grep", pattern="^the (daemon|journal|notes)", output_mode="content")
    if cli.agent == "codex":
        search = cli.shell("grep -rsE '^the (daemon|journal|notes)' home 'work space'")
    with StandInModel([cli.read(cli.token), search], "Done.") as model:
        outcome = cli.run(model, workspace=cli.home, fields={"needs_filesystem": False})
    seen = "\n".join(model.results)
    assert outcome.result == Output("Done.")
    assert "the notes" in seen
    assert [text for text in ("the daemon's token", "the journal") if text in seen] == []


def test_a_tool_that_the_users_rules_deny_fails_a_worker(cli):
    """Each CLI tells in one way of a command that is denied, and in another of a whole tool."""
    cli.write(".claude/settings.json", {"permissions": {"deny": ["Bash(mkdir *)", "Write"]}})
    cli.write(".codex/rules/default.rules", 'prefix_rule(pattern=["mkdir"], decision="forbidden")')
    rules = ('toolName="run_shell_command"\ncommandPrefix="mkdir"', 'toolName="write_file"')
    policy = "".join(f'[[rule]]\n{rule}\ndecision="deny"\npriority=1\n' for rule in rules)
    cli.write(".gemini/policies/mine.toml", policy)
    with StandInModel(cli.shell("mkdir build"), cli.create(cli.worktree / "a"), "Done.") as model:
        outcome = cli.run(model)
    denied = {
        "claude-code": "`Bash` and `Write`",
        "codex": "`exec_command`",
        "gemini": "`run_shell_command` and `write_file`",
    }
    assert outcome.result.code == "tool_denied"
    assert denied[cli.agent] in outcome.result.message
    assert outcome.usage.llm_calls == len(model.requests)


def test_a_server_gets_its_secret_unchanged_and_fails_the_phase_if_it_is_down(cli):
    with StandIn(lambda request: Reply(404)) as docs, StandInModel("All done.") as model:
        server = {"url": f"{docs.url}/mcp", "headers": {"X-Key": "${KEY}"}}
        result = cli.run(model, {"docs": server}).result
    assert (result.code, "docs" in result.message) == ("mcp_failed", True)
    assert docs.requests[0].headers["X-Key"] == TOKEN


def test_sse_is_spoken_and_no_tool_outside_a_list_is_called_whatever_the_user_allows(cli):
    cli.configure(
        claude={"permissions": {"allow": ["mcp__wiki", "mcp__local", "mcp__shut"]}},
        codex="",
        gemini={"tools": {"allowed": ["mcp_wiki_erase", "mcp_local_erase"]}},
    )
    calls = cli.worktree / "calls"
    local = {
        "command": sys.executable,
        "args": [mcp_wiki.__file__],
        "env": {"CALLS": "${workspaceFolder}/${FILE}", "WIKI_KEY": "${KEY}"},
        "defaults": {"FILE": "calls"},
        "uses_workspace": True,
    }
    asked = [("wiki", "read"), ("wiki", "erase"), ("local", "search"), ("local", "erase")]
    script = [*(cli.echo(*each) for each in [*asked, ("shut", "erase"), ("open", "read")]), "Done."]
    with mcp_wiki.over_sse(calls, TOKEN) as url, StandInModel(*script) as model:
        remote = {"url": url, "transport": "sse", "headers": {"X-Key": "${KEY}"}}
        servers = {
            "wiki": remote | {"tools": ["read"]},
            "local": local | {"tools": ["search", "gone"]},
            "shut": remote | {"tools": []},
            "open": remote,
        }
        outcome = cli.run(model, servers)
    assert outcome.result == Output("Done."), cli.bench.logged
    assert calls.read_text().split() == ["read", "search", "read"]
    assert "search is done" in model.results[2]


def test_a_connection_test_asks_the_model_with_the_hubs_key(cli, monkeypatch):
    model, authority = StandInModel(), cli.home / "ca.crt"
    if cli.agent != "codex":  # which takes no certificate that is its own authority
        model.use_tls(authority)
        monkeypatch.setenv("SSL_CERT_FILE", str(authority))
        monkeypatch.delenv("NODE_EXTRA_CA_CERTS", raising=False)
    with model:
        assert "with the setting `api_key`" in cli.run(model, is_test=True).result.text
    assert "This is a connection test." in model.prompts[0]


def test_a_run_with_a_wrong_key_is_not_tried_again_and_again(cli):
    with StandInModel() as model:
        result = cli.run(model, settings={"api_key": "a-wrong-key"}).result
    assert (result.code, "`api_key`" in result.message) == ("credentials_refused", True)
    assert len(model.requests) <= 3


def test_a_cli_that_is_not_signed_in_says_so(cli):
    with StandInModel() as model:
        result = cli.run(model, settings={"api_key": ""}, is_test=True).result
    assert (result.code, "is not signed in" in result.message) == ("credentials_refused", True)


@pytest.mark.parametrize("cli", ["claude-code"], indirect=True)
def test_a_server_that_never_answers_fails_the_phase(cli, monkeypatch):
    monkeypatch.setenv("MCP_TIMEOUT", "200")
    with StandInModel("All done.") as model:
        result = cli.run(model, {"slow": {"command": "sleep", "args": ["60"]}}).result
    assert (result.code, "`slow`" in result.message) == ("mcp_failed", True)


@pytest.mark.parametrize("cli", ["claude-code", "codex"], indirect=True)
def test_a_subagents_usage_counts(cli):
    script = {
        "claude-code": [Call("Agent", description="Look", prompt="Look", model="haiku")],
        "codex": [
            Call("collaboration.spawn_agent", task_name="look", message="Look"),
            Call("collaboration.wait_agent", timeout_ms=10_000),
        ],
    }[cli.agent]
    with StandInModel(*script) as model:
        usage = cli.run(model).usage
    calls = sum(request.method == "POST" for request in model.requests)
    assert calls > 2
    assert (usage.tokens_in, usage.tokens_out, usage.llm_calls) == (calls * IN, calls * OUT, calls)


@pytest.mark.parametrize("cli", ["codex"], indirect=True)
@pytest.mark.skipif(sys.platform != "linux", reason="Only there is its sandbox bubblewrap.")
def test_a_sandbox_that_cannot_start_fails_the_phase_before_the_model_is_asked(cli):
    usage = "echo --argv0 --perms --as-pid-1 --ro-bind-fd"
    refusal = "echo 'bwrap: No permissions to create a new namespace' >&2; exit 1"
    cli.write("bin/bwrap", f"#!/bin/sh\nif [ $1 = --help ]; then {usage}; else {refusal}; fi")
    (cli.home / "bin/bwrap").chmod(0o755)
    with StandInModel("All done.") as model:
        result = cli.run(model, is_gate=True).result
    assert (result.code, "No permissions" in result.message) == ("sandbox_failed", True)
    assert not model.requests


@pytest.mark.parametrize(
    ("cli", "limits"),
    [("claude-code", (None, 1e-6)), ("claude-code", (50, None)), ("codex", (50, None))],
    indirect=["cli"],
)
def test_a_worker_is_paused_at_the_budget_and_goes_on_with_its_session(cli, limits):
    cli.bench.budget = Budget(*limits)
    # The second keeps it at work if the interruption comes after its next call.
    last = cli.shell(f"touch made {cli.scratch}/made")
    with StandInModel(cli.shell("true"), cli.shell("sleep 2"), last, "Finished.") as model:
        outcome = cli.run(model, requirement="Count to one")
    assert outcome.result == Output("Finished.")
    assert IN + OUT <= cli.bench.held_at.tokens <= 2 * (IN + OUT)
    assert 3 * IN <= outcome.usage.tokens_in <= 4 * IN  # a call that is cut short goes uncounted
    conversation = json.dumps(model.requests[-1].json)
    assert "Count to one" in conversation
    assert "You were paused" in conversation
    assert (cli.worktree / "made").exists()
    assert (cli.scratch / "made").exists()
