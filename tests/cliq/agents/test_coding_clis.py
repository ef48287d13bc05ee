"""The coding CLIs, played by a stand-in that records how it was called."""

import asyncio
import json
import re
import shutil
import subprocess
import sys
import tomllib
from decimal import Decimal

import pytest

from cliq.builtins.project_config import read_config, servers_added
from cliq.core.budgets import Spend
from cliq.engine.invocation import Command, Output, Verdict, invoke
from cliq.sdk import AgentError

STAND_IN = f"""#!{sys.executable}
import glob, json, os, sys, time
os.chdir(os.environ.get("GEMINI_CLI_HOME", "."))
files = {{name: open(name).read() for name in glob.glob(".*/*.json")}}
seen = {{"args": sys.argv[1:], "env": {{**os.environ}}, "prompt": sys.stdin.read(), "files": files}}
folder = os.environ["HOME"]
json.dump(seen, open(f"{{folder}}/seen", "w"))
print("Starting up\\n" + open(f"{{folder}}/says").read(), flush=True)
time.sleep(int(os.environ.get("LINGER", 0)))
sys.exit(os.environ.get("COMPLAINT"))
"""
TOKEN = "s3cr3t-'$token\""
SERVERS = {
    "docs": {"url": "https://docs.example.com/mcp", "headers": {"Authorization": "Bearer ${KEY}"}},
    "local": {"command": "printenv", "args": ["NOTES"], "env": {"NOTES": "${KEY}"}},
}
SETTINGS = {"api_key": "s3cr3t-api", "mcp.servers": json.dumps(SERVERS), "mcp.secrets.KEY": TOKEN}
BINARIES = {"claude-code": "claude", "codex": "codex", "gemini": "gemini", "cursor": "agent"}


def events(agent, answer):
    message = {"type": "assistant", "message": {"content": [{"type": "text", "text": answer}]}}
    result = {"type": "result", "subtype": "success", "result": answer}
    usage = {"input_tokens": 12, "output_tokens": 5}
    counts = {"inputTokens": 7, "outputTokens": 5}
    claudes = counts | {"cacheReadInputTokens": 3, "cacheCreationInputTokens": 2}
    cursors = counts | {"cacheReadTokens": 3, "cacheWriteTokens": 2}
    geminis = {"input_tokens": 12, "output_tokens": 4, "total_tokens": 17, "cached": 3}
    piece = {"type": "message", "role": "assistant"}
    return {
        "claude-code": [message, result | {"modelUsage": {"large": claudes}}],
        "cursor": [message, result | {"usage": cursors}],
        "codex": [
            {"type": "item.completed", "item": {"type": "agent_message", "text": answer}},
            {"type": "turn.completed", "usage": usage},
        ],
        "gemini": [
            piece | {"content": "Let me look."},
            {"type": "tool_use", "tool_name": "read_file"},
            *(piece | {"content": part} for part in (answer[:2], answer[2:])),
            {"type": "result", "status": "success", "stats": {"models": {"large": geminis}}},
        ],
    }[agent]


@pytest.fixture
def says(bench, monkeypatch):
    """Makes the stand-ins the only programs on the PATH, and sets what they print."""
    (bench.folder / "bin").mkdir()
    for name in BINARIES.values():
        (bench.folder / "bin" / name).write_text(STAND_IN)
        (bench.folder / "bin" / name).chmod(0o755)
    (bench.folder / "bin/printenv").symlink_to(shutil.which("printenv"))  # the server `local`
    monkeypatch.delenv("GEMINI_CLI_HOME", raising=False)
    monkeypatch.setenv("PATH", str(bench.folder / "bin"))
    return lambda said: (bench.folder / "says").write_text("\n".join(map(json.dumps, said)))


def seen_by(bench):
    return json.loads((bench.folder / "seen").read_text())


def claude_servers(seen):
    [config] = [arg.partition("=")[2] for arg in seen["args"] if arg.startswith("--mcp-config=")]
    servers = expand(config, r"\$\{(\w+)\}", seen["env"])
    assert [each["type"] for each in servers.values()] == ["http", "stdio"]
    return servers["docs"]["url"], servers["docs"]["headers"], servers["local"]["env"]["NOTES"]


def gemini_servers(seen):
    env = {name: text.replace(r"\$", "$") for name, text in seen["env"].items()}
    assert r"\$token" in seen["env"]["CLIQ_MCP_SECRET_1"]
    servers = expand(seen["files"][".gemini/settings.json"], r"\$\{(\w+)\}", env)
    return servers["docs"]["httpUrl"], servers["docs"]["headers"], servers["local"]["env"]["NOTES"]


def cursor_servers(seen):
    assert "--approve-mcps" in seen["args"]
    servers = expand(seen["files"][".cursor/mcp.json"], r"\$\{env:(\w+)\}", seen["env"])
    return servers["docs"]["url"], servers["docs"]["headers"], servers["local"]["env"]["NOTES"]


def codex_servers(seen):
    overrides = "\n".join(arg for arg in seen["args"] if arg.startswith("mcp_servers."))
    docs, local = tomllib.loads(overrides)["mcp_servers"].values()
    headers = {name: seen["env"][variable] for name, variable in docs["env_http_headers"].items()}
    env = {name: seen["env"][name] for name in local["env_vars"]}
    printed = subprocess.check_output([local["command"], *local["args"]], env=env, text=True)
    return docs["url"], headers, printed.strip()


def expand(config, reference, env):
    text = re.sub(reference, lambda name: json.dumps(env[name[1]])[1:-1], config)
    return json.loads(text)["mcpServers"]


@pytest.mark.parametrize(
    ("agent", "key_variable", "writing", "servers_in"),
    [
        ("claude-code", "ANTHROPIC_API_KEY", "--permission-mode=acceptEdits", claude_servers),
        ("codex", "CODEX_API_KEY", "--sandbox=workspace-write", codex_servers),
        ("gemini", "GEMINI_API_KEY", "--approval-mode=yolo", gemini_servers),
        ("cursor", "CURSOR_API_KEY", "--force", cursor_servers),
    ],
)
def test_a_worker_gets_its_prompt_model_and_servers(
    bench, says, agent, key_variable, writing, servers_in
):
    says(events(agent, "Done."))
    outcome = bench.outcome(
        agent,
        fields={"role": "Build it", "temperature": 0.2},
        upstream={"plan": Output("x" * 300_000)},
        hub_settings=SETTINGS | {"model": "large"},
    )
    seen = seen_by(bench)
    assert outcome.result == Output("Done.")
    assert (outcome.usage.tokens_in, outcome.usage.tokens_out) == (12, 5)
    assert seen["prompt"].startswith(
        "# Your role\nBuild it\n\n# Results of earlier phases\n## plan"
    )
    assert {"--model=large", writing} <= set(seen["args"])
    assert seen["env"][key_variable] == "s3cr3t-api"
    assert servers_in(seen) == (SERVERS["docs"]["url"], {"Authorization": f"Bearer {TOKEN}"}, TOKEN)
    assert "s3cr3t" not in json.dumps([seen["args"], seen["files"]])
    assert not list(bench.workspace.iterdir())
    assert "`temperature`, so it is ignored.\nStarting up\n" in bench.logged
    assert bench.logged.endswith("[info] Done.\n")


@pytest.mark.parametrize(
    ("agent", "read_only"),
    [
        ("claude-code", "--permission-mode=dontAsk"),
        ("codex", 'default_permissions="cliq"'),
        ("gemini", "--approval-mode=default"),
        ("cursor", "--mode=ask"),
    ],
)
def test_a_gate_sees_the_checks_changes_nothing_and_gives_a_verdict(bench, says, agent, read_only):
    says(events(agent, "Too slow.\nVERDICT: ROUTE build"))
    checks = [Command(["echo 2 failed; exit 1"], name="tests")]
    result = bench.run(agent, is_gate=True, route_targets=["plan", "build"], commands=checks)
    assert result == Verdict("ROUTE", "Too slow.", "build")
    seen = seen_by(bench)
    assert read_only in seen["args"]
    assert "## tests: failed with exit code 1\n2 failed" in seen["prompt"]


def test_a_check_that_escalates_on_failure_goes_to_a_person_whatever_the_model_says(bench, says):
    says(events("claude-code", "Fine by me.\nVERDICT: PASS"))
    grave = Command(["echo leaked; exit 3"], name="scan", escalate_on_fail=True)
    passing = Command(["true"], escalate_on_fail=True)

    assert bench.run("claude-code", is_gate=True, commands=[passing, grave]) == Verdict(
        "ESCALATE", "`scan` exited with code 3.\nleaked"
    )
    assert bench.run("claude-code", is_gate=True, commands=[passing]).action == "PASS"


@pytest.mark.parametrize(
    ("agent", "event", "reason"),
    [
        ("claude-code", {"type": "result", "subtype": "error_max_turns"}, "error_max_turns"),
        ("codex", {"type": "turn.failed", "error": {"message": "Quota"}}, "Quota"),
        ("gemini", {"type": "result", "status": "error", "error": {"message": "Quota"}}, "Quota"),
        ("cursor", {"type": "system"}, "gave no answer"),
    ],
)
def test_a_cli_that_fails_fails_the_phase(bench, says, agent, event, reason):
    says([event])
    result = bench.run(agent, requirement="Go")
    assert (result.code, reason in result.message) == ("cli_failed", True)


@pytest.mark.parametrize(
    ("agent", "event"),
    [
        ("claude-code", {"subtype": "api_retry", "error": "authentication_failed", "attempt": 2}),
        ("codex", {"type": "error", "message": "Reconnecting (status 401 Unauthorized)"}),
        ("gemini", {"type": "result", "error": {"message": "API key not valid."}}),
    ],
)
def test_a_refused_key_names_the_setting(bench, says, agent, event):
    says([event])
    result = bench.run(agent, is_test=True, hub_settings={"api_key": "s3cr3t-api"})
    assert (result.code, "`api_key`" in result.message) == ("credentials_refused", True)


def test_cursor_is_tested_read_only_with_its_own_sign_in(bench, says, monkeypatch):
    says(events("cursor", "OK"))
    assert "with its own sign-in" in bench.run("cursor", is_test=True).text
    assert {"--mode=ask", "--force"} & set(seen_by(bench)["args"]) == {"--mode=ask"}

    says([])
    monkeypatch.setenv("COMPLAINT", "Error: Authentication required. Please run 'agent login'.")
    result = bench.run("cursor", is_test=True)
    assert (result.code, "is not signed in" in result.message) == ("credentials_refused", True)

    monkeypatch.setenv("COMPLAINT", "No such model.")
    assert bench.run("cursor", is_test=True).message == "`agent` exited with code 1. No such model."


def test_cursor_needs_no_last_message_but_does_need_its_tools(bench, says):
    def called(result):
        call = {"type": "tool_call", "tool_call": {"shellToolCall": {"result": {result: {}}}}}
        steps = [call | {"subtype": step} for step in ("started", "completed")]
        says([*steps, {"type": "result", "result": ""}])
        return bench.run("cursor", requirement="Go")

    assert called("success") == Output("")
    assert called("rejected").code == "tool_denied"


def test_gemini_keeps_the_users_settings_and_gives_way_to_no_server_of_the_workspace(bench, says):
    says(events("gemini", "Done."))
    users = {"model": {"name": "mine"}, "mcpServers": {"local": {"url": "http://old"}, "m": {}}}
    for folder, own in ((bench.folder, users), (bench.workspace, {"mcpServers": {"docs": {}}})):
        (folder / ".gemini").mkdir()
        (folder / ".gemini/settings.json").write_text(json.dumps(own))
    (bench.folder / ".gemini/oauth_creds.json").write_text("a sign-in")

    bench.run("gemini", requirement="Go", hub_settings=SETTINGS)

    files = seen_by(bench)["files"]
    settings = json.loads(files[".gemini/settings.json"])
    assert (settings["model"], files[".gemini/oauth_creds.json"]) == (users["model"], "a sign-in")
    assert set(settings["mcpServers"]) == {"local", "m", "cliq-docs"}
    assert "url" not in settings["mcpServers"]["local"]
    assert json.loads((bench.folder / ".gemini/settings.json").read_text()) == users


def test_codex_is_not_given_a_secret_in_a_url(bench, says):
    servers = json.dumps({"docs": {"url": "https://docs.example.com/?key=${KEY}"}})
    result = bench.run("codex", requirement="Go", hub_settings=SETTINGS | {"mcp.servers": servers})
    assert result.code == "mcp_unsupported"


def cancel_when_logged(bench, text, agent, **fields):
    async def scenario():
        task = asyncio.create_task(invoke(bench.invocation(agent, **fields), bench))
        while text not in bench.logged and not task.done():
            await asyncio.sleep(0.01)
        task.cancel()
        await asyncio.wait([task])

    asyncio.run(scenario())


@pytest.mark.parametrize("agent", ["claude-code", "cursor"])
def test_one_that_is_stopped_before_it_tells_its_usage_is_not_free(bench, says, monkeypatch, agent):
    usage = {"input_tokens": 1000, "cache_read_input_tokens": 10_000, "output_tokens": 1}
    reply = {"id": "one", "model": "claude-sonnet-4-5", "usage": usage}
    content = [{"type": "text", "text": "Looking."}]
    says([*[{"type": "assistant", "message": reply | {"content": content}}] * 2, "Lingering"])
    monkeypatch.setenv("LINGER", "60")
    cancel_when_logged(bench, "Lingering", agent, requirement="Go", hub_settings=SETTINGS)
    counted, unknown = Spend(11_001, Decimal("0.006015")), Spend(unpriced=frozenset(["auto"]))
    assert bench.spent == (counted if agent == "claude-code" else unknown)


@pytest.mark.parametrize("text", ["", "// nothing yet", "{} // nothing yet", "/* a */ {/* b */}"])
def test_a_clis_file_of_comments_alone_holds_no_settings(tmp_path, text):
    (tmp_path / "mcp.json").write_text(text)

    assert read_config(tmp_path / "mcp.json") == {}


def test_cancelling_puts_the_workspaces_own_file_back(bench, says, monkeypatch):
    says([])
    monkeypatch.setenv("LINGER", "60")
    file = bench.workspace / ".cursor/mcp.json"
    file.parent.mkdir()
    own = b'\xef\xbb\xbf{ // ours\r\n"theme": "a//b", "mcpServers": {"mine": {"command": "m"}}}'
    file.write_bytes(own)

    cancel_when_logged(bench, "Starting up", "cursor", requirement="Go", hub_settings=SETTINGS)
    merged = json.loads(seen_by(bench)["files"][".cursor/mcp.json"])
    assert (merged["theme"], list(merged["mcpServers"])) == ("a//b", ["mine", "docs", "local"])
    assert (list(file.parent.iterdir()), file.read_bytes()) == ([file], own)


def test_the_file_stays_until_the_last_of_two_phases_ends(tmp_path):
    file = tmp_path / ".cursor/mcp.json"
    first = servers_added(file, SERVERS)
    first.__enter__()
    with servers_added(file, SERVERS):
        first.__exit__(None, None, None)
        assert json.loads(file.read_text()) == {"mcpServers": SERVERS}
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("is_tracked", [True, False])
def test_git_never_sees_the_changed_file(tmp_path, is_tracked):
    def sh(command):
        return subprocess.check_output(command, shell=True, cwd=tmp_path, text=True)

    file = tmp_path / ".cursor/mcp.json"
    own = "mkdir .cursor; echo {} > .cursor/mcp.json; git add .;" if is_tracked else ""
    sh(f"git init -q; {own} git -c user.name=A -c user.email=a@b commit -q --allow-empty -m Start")
    with servers_added(file, SERVERS):
        assert sh("git add -A; git status --porcelain") == ""
    assert "mcp.json" in sh("mkdir -p .cursor; echo > .cursor/mcp.json; git status -s -uall")


def test_a_broken_file_is_named_and_left_alone(tmp_path):
    file = tmp_path / "mcp.json"
    file.write_text("{,}")
    with pytest.raises(AgentError, match="is not valid JSON"), servers_added(file, SERVERS):
        pass
    assert (list(tmp_path.iterdir()), file.read_text()) == ([file], "{,}")
