"""`cliq daemon`."""

from types import SimpleNamespace

from cliq.cli.daemon import changing
from hub.orgs.models import Realm
from tests.support.dispatch import FakeDaemon, inventory, state_of


def meanwhile(monkeypatch, act):
    clock = SimpleNamespace(sleep=lambda _: act(), monotonic=lambda: 0)
    monkeypatch.setattr(changing, "time", clock)


def test_drain_waits_until_it_is_safe_to_stop(cliq, cast, daemon, run, monkeypatch):
    assert "Do not stop it yet: it has 1 run at work" in cliq.run("daemon", "drain", "box").stdout
    assert "online, draining" in cliq.run("daemon", "list").stdout
    assert "nightly" in cliq.run("daemon", "show", "box").stdout
    late = cliq.run("daemon", "drain", "box", "--wait", "--timeout", "0", exits=1)
    assert "still has 1 run at work" in late.stderr

    meanwhile(monkeypatch, lambda: cast.admin.api.data("daemons/resume", daemon_id=daemon.id))
    assert "has resumed `box`" in cliq.run("daemon", "drain", "box", "--wait", exits=1).stderr

    meanwhile(monkeypatch, run.ask_for_review)
    said = cliq.run("daemon", "drain", "box", "--wait").stdout
    assert "It is safe to stop.\nIt has 1 run waiting for a person" in said
    meanwhile(monkeypatch, run.complete)
    assert cliq.json("daemon", "drain", "box", "--wait-for-people")["drain"]["runs_waiting"] == 0
    assert "takes runs again" in cliq.run("daemon", "resume", "box").stdout


def test_a_name_in_two_realms_needs_the_realm_and_removing_needs_consent(cliq, cast, daemon, run):
    cliq.env["CLIQ_TOKEN"] = cast.admin.token
    lab = cast.admin.api.data("realms/create", slug="lab", name="Lab")["realm"]["id"]
    twin = FakeDaemon(
        cast.admin, Realm(id=lab), name="box", labels=["gpu"], inventory=inventory("echo")
    )
    said = cliq.run("daemon", "drain", "box", exits=1).stderr
    assert all(word in said for word in ("--realm", daemon.id, twin.id))
    shown = cliq.run("daemon", "show", "box", "--realm", "lab").stdout
    assert all(word in shown for word in (twin.id, "gpu", "echo@1.0.0"))
    assert "`box`" in cliq.run("daemon", "show", "bxo", exits=1).stderr

    assert "unfinished runs" in cliq.run("daemon", "remove", daemon.id[:8], exits=1).stderr
    cliq.run("daemon", "remove", daemon.id, "--yes")
    assert state_of(cast.admin, run.id) == "crashed"
    assert cliq.json("daemon", "remove", "box") == {"deleted": True}
    assert cliq.json("daemon", "list") == []
