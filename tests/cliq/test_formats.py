import json

from tests.support.formats import FORMAT_EXAMPLES, blueprint, case, inside
from tests.support.git_server import GitServer, trust

DIGEST = FORMAT_EXAMPLES / "ticket-digest"


def write_all(cliq, files):
    for path, text in files.items():
        cliq.write(path, text)


def test_a_run_manifest_is_checked_with_its_agent_and_a_config(cliq):
    config = f"--config={DIGEST / 'agent-runtime.config.yaml'}"
    assert cliq.json("agent", "validate", DIGEST / "billing.run.yaml", config)["problems"] == []
    assert cliq.json("agent", "validate", DIGEST / "billing.run.yaml")["problems"] == []

    write_all(
        cliq, {name: case(name) for name in ("override-wrong-type.run.yaml", "target.agent.yaml")}
    )
    shown = cliq.run("agent", "validate", "override-wrong-type.run.yaml", exits=1).stdout

    assert "override-wrong-type.run.yaml:3:" in shown
    assert "| variables:" in shown


def test_each_format_registers_from_its_file_or_folder(cliq, hub, cast):
    cliq.env["CLIQ_TOKEN"] = cast.operator.token
    cliq.write("Tea Time.agent.yaml", case("target.agent.yaml"))

    made = cliq.json("agent", "register", "Tea Time.agent.yaml")
    given = cliq.json("agent", "register", DIGEST, "--name=digest", "--agent-version=2.0.0")
    said = cliq.run("agent", "register", FORMAT_EXAMPLES / "licence-audit").stdout

    assert [(each["name"], each["version"]) for each in (made, given)] == [
        ("tea-time", "1.0.0"),
        ("digest", "2.0.0"),
    ]
    assert "Registered licence-audit 1.0.0" in said


def test_a_marketplace_installs_in_one_command_once_all_of_it_is_valid(cliq, hub, cast):
    cliq.env["CLIQ_TOKEN"] = cast.operator.token
    write_all(cliq, inside("market/a", blueprint("a", more={"tool.bin": b"\xff"})))
    write_all(cliq, inside("market/b", blueprint("b", boss={"parent": "ghost"})))

    shown = cliq.run("agent", "register", "market", exits=1).stdout
    assert cast.member.api.data("agents/get", format="clio") == []
    write_all(cliq, inside("market/b", blueprint("b")))
    a, b = cliq.json("agent", "register", "market")

    assert "market/b/experts/boss.md:6:9: error" in shown
    assert "| parent: ghost" in shown
    assert (a["manifest"]["other_files"], b["name"]) == (["tool.bin"], "b")
    assert cast.member.api.data("agents/get_details", name="b")["origin"]["source"] == "market/b"


def test_a_repository_installs_in_one_command(cliq, hub, cast, settings, monkeypatch):
    cliq.env["CLIQ_TOKEN"] = cast.operator.token
    with GitServer(cliq.folder) as server:
        trust(server, settings, monkeypatch).publish("market", blueprint())

        with cliq.started("agent", "register", server.url("market"), "--ref=main") as process:
            said = process.stdout.read()  # not in this process, where the Hub's git needs its trust

    assert "Registered crew 1.0.0" in said


def test_import_sends_a_long_file_in_parts_and_only_if_every_line_is_sound(cliq, hub, cast):
    cliq.env["CLIQ_TOKEN"] = cast.operator.token
    event = {"runId": "long", "type": "checkpoint.saved", "timestamp": "2026-01-31T12:00:00Z"}
    text = "".join(json.dumps({**event, "sequence": n}) + "\n" for n in range(1100))
    cliq.write("events.jsonl", text + "oops\n")

    refused = cliq.run("import", "events.jsonl", exits=1).stderr
    said = cliq.run("import", "-", stdin=text + case("events/events.jsonl")).stdout

    assert "events.jsonl:1101: error" in refused
    assert "Added 1,201 events to acme." in said
    assert said.count("completed") == 2
