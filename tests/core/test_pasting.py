"""Reading MCP servers as editors and READMEs write them."""

import json

import pytest

from cliq.core.limits import TooLargeError
from cliq.core.settings.pasting import read_servers
from cliq.core.settings.servers import filled, secrets_of
from cliq.core.settings.visibility import shown_to_members
from cliq.core.spec import McpSupport

ANY = McpSupport(("http", "stdio"), allow_custom=True)
URL = "https://mcp.example.test/mcp"
CANARY = "c4n4ry8fa14cdd754f"


def read(source, enabled=None, **options):
    pasted = read_servers(source, ANY, enabled or {}, (), **options)
    assert [problem for problem in pasted.problems if problem.is_error] == []
    return pasted


def run(*args, **env):
    return (
        {"command": "run"} | ({"args": list(args)} if args else {}) | ({"env": env} if env else {})
    )


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ('```json\n"mcpServers": {\n\t"a": {"command": "run", "args": [80],},\n},\n```', run("80")),
        ({"context_servers": {"a": {"command": {"path": "run", "args": ["x"]}}}}, run("x")),
        ({"mcp": {"allowed": ["a"]}, "mcpServers": {"a": {"command": "run 'x y'"}}}, run("x y")),
        ("mcpServers:\n  - name: a\n    command: run\n    env: {DEBUG: true}", run(DEBUG="true")),
        ("[mcp_servers.a]\ncommand = 'run'\nenv_vars = ['SITE']", run(SITE="${SITE}")),
        (
            f"[mcp_servers.a]\nurl = '{URL}'\nenabled_tools = ['x', 'y']\ndisabled_tools = ['y']",
            {"url": URL, "tools": ["x"]},
        ),
        (f"claude mcp add -t http a \x1b[36m{URL}\x1b[0m", {"url": URL}),
        ({"a": {"serverUrl": f"{URL}/sse"}}, {"url": f"{URL}/sse", "transport": "sse"}),
        (
            "# add it\n$ claude mcp add a -s user -e A=1 B=2 \\\n  -- run -e x",
            run("-e", "x", A="1", B="2"),
        ),
        (f"codex mcp add a --url {URL}  # hosted", {"url": URL}),
        (f"gemini mcp add -t sse a {URL}", {"url": URL, "transport": "sse"}),
        ('claude mcp add-json a \'{\n"command": "run"}\'', run()),
        ("""code --add-mcp '{"name": "a", "command": "run"}'""", run()),
        (
            {"server": {"name": "io.x/a", "remotes": [{"type": "sse", "url": "https://{site}/"}]}},
            {"url": "https://${A_SITE}/", "transport": "sse"},
        ),
        (
            {
                "name": "io.x/a",
                "packages": [
                    {
                        "registryType": "oci",
                        "identifier": "x/a",
                        "version": "2",
                        "environmentVariables": [
                            {"name": "MODE", "default": "ro"},
                            {"name": "OPTIONAL"},
                        ],
                        "packageArguments": [{"type": "named", "name": "--port", "value": "80"}],
                    }
                ],
            },
            {
                "command": "docker",
                "args": ["run", "-i", "--rm", "-e", "MODE", "x/a:2", "--port", "80"],
                "env": {"MODE": "ro"},
            },
        ),
        (
            {"a": run("$A/x", "${B:-}", "${C:-3}")},
            run("${A}/x", "${B}", "${C}") | {"defaults": {"C": "3"}},
        ),
        (
            {"a": run("${workspaceRoot}${/}x")},
            run("${workspaceFolder}/x") | {"uses_workspace": True},
        ),
    ],
)
def test_each_spelling_gives_the_same_form_which_reads_back_unchanged(source, expected):
    pasted = read(source)
    assert (pasted.servers, pasted.secrets) == ({"a": expected}, {})
    assert read(pasted.servers).servers == pasted.servers


@pytest.mark.parametrize(
    "connection",
    [
        *(run(**{name: "canary"}) for name in ("DB_PASS", "DB_PWD", "PGPASSWORD", "AUTH_HEADER")),
        run(DSN="Server=db;Password=my canary;Port=1"),
        run(DSN="Server=db;Pwd='canary';Port=1"),
        run(DSN="host=db password=canary sslmode=require"),
        run("--config", '{"site": "x", "apiKey": "canary"}'),
        run("--config", json.dumps(json.dumps({"token": "canary"}))),
        run("--db-pass", "canary"),
        run(ODD=f"ghp_{CANARY}"),
        run(f"{CANARY}Zx81Qq72"),
        run("mcp-remote", f"https://mcp.example.test/s/{CANARY}/mcp"),
        {"url": f"https://mcp.example.test/{CANARY}"},
        {"url": f"https://{CANARY}@mcp.example.test/?id={'1' * 20}"},
        {"url": URL, "headers": {"Cookie": "site=${SITE}; session=canary"}},
    ],
)
def test_a_credential_is_moved_and_the_server_gets_it_back(connection):
    pasted = read({"a": connection})
    assert len(pasted.secrets) == 1
    assert "canary" not in str(pasted.servers).replace(CANARY, "canary")
    assert filled(pasted.servers["a"], pasted.secrets | {"SITE": "${SITE}"}, "") == connection


def test_ordinary_values_and_scripts_stay_as_they_are():
    plain = run(
        *("--auth", "oauth", "--no-auth", "serve", "@scope/server-everything@2025.8.21"),
        *("https://example.test/v1/oauth2/token/refresh", f"image@sha256:{CANARY * 3}"),
        MAX_TOKENS="4096",
        TOKEN_FILE="/run/token",
        PWD="/srv",
        TENANT_ID="3f2504e0-4f89-41d3-9a0c-0305e82c3301",
    )
    script = {"command": "bash", "args": ["-lc", "API_KEY=$KEY run $HOME ${X:-y} ${env:Z}"]}
    assert read({"a": plain, "b": script}).servers == {"a": plain, "b": script}


def test_a_dollar_in_a_password_and_a_default_that_is_one_are_secrets():
    pasted = read({"a": run(DB_PASS="x-$ECRET", API_KEY="${KEY:-canary}")})
    assert pasted.secrets == {"A_DB_PASS": "x-$ECRET", "A_API_KEY": "canary"}
    assert "defaults" not in pasted.servers["a"]


@pytest.mark.parametrize(
    "example",
    ["<YOUR_TOKEN>", "your-api-key-here", "YOUR_API_KEY", "ghp_xxxxxxxx", "sk-...", "••••"],
)
def test_an_example_value_is_a_secret_still_to_set(example):
    pasted = read({"a": {"url": URL, "headers": {"Authorization": f"Bearer {example}"}}})
    assert (pasted.secrets, len(pasted.outcomes[0].missing_secrets)) == ({}, 1)


@pytest.mark.parametrize("variable", ["${input:apiKey}", "$API_KEY", "<YOUR_KEY>"])
def test_one_vendor_never_gets_the_key_of_another(variable):
    def paste(name, host, enabled):
        server = {"url": f"https://{host}/", "headers": {"X-Key": variable}}
        return read({name: server}, enabled).servers

    first = paste("a", "one.test", {})
    assert paste("a", "one.test", first) == first
    for name in ("a", "b"):
        assert secrets_of(paste(name, "two.test", first)[name]) != secrets_of(first["a"])


def test_an_edit_leaves_what_was_stored_as_it_was_meant():
    stored = {"a": run("$HOME", "${workspaceFolder}"), "b": run(DB_PASS="old")}
    edited = {"a": run("$HOME", "${workspaceFolder}", "-v"), "b": shown_to_members(stored["b"])}
    assert read(edited, stored, is_edit=True).servers == stored | {"a": edited["a"]}


def test_an_argument_may_name_the_servers_own_variable():
    pasted = read({"a": run("--header", "Authorization:${AUTH}", AUTH="Bearer canary")})
    assert pasted.servers["a"]["args"][1] == "Authorization:Bearer ${A_AUTH}"


def test_names_that_would_clash_stay_apart():
    assert list(read({"a.b": run(), "a-b": run(), "Café b": run()}).servers) == [
        "a-b-2", "a-b", "Cafe-b",
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("source", "code"),
    [
        ('{// x\n"a": {"url": canary}}', "syntax"),
        ('{"a": {"url": "canary", "url": "x",}}', "duplicate_key"),
        ("{/**/" + '"a":{' * 3000, "too_deep"),
        ("[mcp_servers.a]\ncommand = canary", "syntax"),
        ("claude mcp add a 'canary", "syntax"),
        ("claude mcp add a run\nexport KEY=canary", "syntax"),
        ("claude mcp add a run\nclaude mcp add a run", "duplicate_name"),
        ({"name": "x/a", "packages": [{"registryType": "mcpb"}]}, "invalid_server"),
        ({"a": run("••••")}, "invalid_server"),
        ({"a": run("{file:~/canary}")}, "invalid_server"),
    ],
)
def test_a_fault_is_named_without_a_value(source, code):
    problems = read_servers(source, ANY, {}, ()).problems
    assert [problem.code for problem in problems] == [code]
    assert "canary" not in repr(problems)


def test_the_slow_parsers_get_no_large_text():
    with pytest.raises(TooLargeError):
        read_servers("{/**/" + " " * 70_000 + "}", ANY, {}, ())


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("https://canary:${P}@a.test:8/@canary?canary", "https://••••${P}@a.test:8/••••"),
        ("https://canary:1/canary@a.test", "••••"),
        ("https://a.test?canary", "https://a.test/••••"),
    ],
)
def test_a_member_sees_the_host_and_the_placeholders_of_a_url(url, shown):
    assert shown_to_members({"url": url}) == {"url": shown}


def test_a_no_break_space_after_the_scheme_is_no_part_of_the_token():
    headers = {"Authorization": "Bearer\xa0abc123def456"}
    pasted = read({"wiki": {"url": "https://wiki.example.com", "headers": headers}})
    assert pasted.servers["wiki"]["headers"] == {"Authorization": "Bearer ${WIKI_TOKEN}"}
    assert pasted.secrets == {"WIKI_TOKEN": "abc123def456"}


def test_any_number_of_names_that_would_clash_are_numbered_in_order():
    pasted = read([{"name": "a b", "command": "x"} for _ in range(300)])
    assert list(pasted.servers) == ["a-b", *(f"a-b-{number}" for number in range(2, 301))]
