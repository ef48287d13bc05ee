"""What each released format stored must open, and go on, in this release."""

import json
import os
import shutil
import sqlite3
from contextlib import closing
from uuid import uuid4

import pytest
from django.core.management import call_command
from django.db import connections
from django.db.utils import ConnectionHandler

from cliq.core.errors import CliqError
from cliq.engine import Journal, migrations
from cliq.protocol.plan import FORMAT, read_plan, write_plan
from hub.tokens.models import Token
from runs.dispatch.approval import why_barred
from runs.history.models import Run
from tests.support.cast import Api
from tests.support.manifests import ROOT
from tests.support.servers import eventually, scratch_database
from tools.local_daemon import LocalDaemon
from tools.local_hub import LocalHub, Session
from tools.upgrade.reading import differences

RELEASED = ROOT / "tests" / "data" / "released"

FIRST = RELEASED / "format-1"
PRINTED = {  # by each sample's team, which gives a secret's length in place of the secret
    "format-1": {"16", "{{phases.build.text}}"},  # by its rules, even after a command that failed
    "format-2": {"16", "12", "it ended as completed"},
}


@pytest.fixture(params=sorted(RELEASED.iterdir()), ids=lambda path: path.name)
def sample(request):
    return request.param


def unpack(sample, folder):
    shutil.copytree(sample, folder, dirs_exist_ok=True)
    for dump in folder.rglob("*.sql"):
        with closing(sqlite3.connect(dump.with_suffix(""))) as db:
            db.executescript(dump.read_text())
    return json.loads((folder / "about.json").read_text())


def move_home(home, hub):
    """To the folder and the port that it has in this test."""
    pairing = json.loads((home / "pairing.json").read_text())
    (home / "pairing.json").write_text(json.dumps({**pairing, "hub": hub.url}))
    with closing(sqlite3.connect(home / "runs" / "journal.db")) as db, db:
        moved = "json_set(record, '$.workspace', ? || id || '/workspace')"
        db.execute(f"UPDATE runs SET record = {moved}", [f"{home}/runs/"])


def finish(owner, run_id):
    def state():
        return owner.data("runs/get_by_id", run_id=run_id)["state"]

    [review] = eventually(lambda: owner.data("reviews/get", run_id=run_id)["items"])
    owner.data("reviews/verdict", review_id=review["id"], action="PASS")
    eventually(lambda: state() not in ("running", "awaiting_input"))
    lines = owner.data("runs/get_logs", run_ids=[run_id])["lines"]
    return state(), [line["message"].strip() for line in lines]


@pytest.mark.database
def test_a_waiting_and_a_queued_run_finish_once_both_sides_are_upgraded(sample, tmp_path):
    about, home = unpack(sample, tmp_path), tmp_path / "home"
    with scratch_database() as url:
        hub = LocalHub(tmp_path / "hub", env={"DATABASE_URL": url})
        if url:  # PostgreSQL gets the same data by way of the backup
            shutil.unpack_archive(tmp_path / "backup.tar.gz", tmp_path / "backup")
            assert hub.manage("restore", str(tmp_path / "backup")).returncode == 0
        move_home(home, hub)
        with hub:
            owner = Session(hub.url, about["token"])
            [before] = owner.data("daemons/get")["items"]
            counted = owner.data("insights/get", since="2020-01-01")["totals"]
            assert counted["runs"] == owner.data("runs/get")["total"] > 0
            if sample == FIRST:
                assert (before["version"], before["is_outdated"]) == (None, True)
            else:
                replies = (sample / "replies.json").read_text().replace('"HUB/', f'"{hub.url}/')
                for route, body, said in json.loads(replies):
                    assert list(differences(said, owner.data(route, **body), route)) == []
            with LocalDaemon({"PATH": os.environ["PATH"], "CLIQ_HOME": str(home)}):
                waited = finish(owner, about["waiting_run"])
                queued = finish(owner, about["queued_run"])
                anew = finish(owner, owner.data("runs/enqueue", team="ship")["run_id"])
                [after] = owner.data("daemons/get")["items"]
            listed = owner.data("artifacts/get", run_id=about["waiting_run"], include_records=False)
            assert owner.http.get(listed[0]["download_url"]).text == "built\n"

    assert (after["id"], after["is_outdated"]) == (before["id"], False)
    for state, lines in (waited, queued, anew):
        assert state == "completed"
        assert PRINTED[sample.name] <= set(lines)
    built = home / "runs" / about["waiting_run"] / "workspace" / "build.log"
    assert built.read_text() == "built\n"


@pytest.fixture
def restricted(tmp_path, settings, django_db_blocker):
    """The first sample as this process's database, with its realm restricted and a login."""
    about, path = unpack(FIRST, tmp_path), tmp_path / "hub" / "hub.sqlite3"
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("UPDATE hub_realm SET is_restricted = 1")
        db.execute(
            "INSERT INTO hub_token (id, created_at, kind, name, digest, role, user_id) "
            "SELECT ?, created_at, kind, 'Password sign-in', 'unused', role, user_id "
            "FROM hub_token WHERE kind = 'user'",
            [uuid4().hex],
        )
    settings.ENCRYPTION_KEYS = [(FIRST / "hub" / "encryption.key").read_text().strip()]
    usual = connections["default"]
    database = {"ENGINE": "django.db.backends.sqlite3", "NAME": str(path)}
    connections["default"] = ConnectionHandler({"default": database})["default"]
    try:
        with django_db_blocker.unblock(), closing(connections["default"]):
            yield about
    finally:
        connections["default"] = usual


def test_what_a_restricted_realm_had_counts_as_approved_and_logins_are_marked(restricted):
    call_command("migrate", verbosity=0)

    api, runs = Api(restricted["token"]), Run.objects.all()
    assert [why_barred(run, run.realm) for run in runs] == [[], []]
    assert (runs[0].realm.is_restricted, runs[0].realm.is_private) == (True, False)
    for team in ("ship@1.0.0", "announce@1.0.0"):
        assert api.data("teams/get_approval", team=team, realm_id=runs[0].realm_id)["approved"]
    api.data("runs/enqueue", team="ship")
    marked = dict(Token.objects.values_list("name", "from_login"))
    assert marked == {"Bootstrap": False, "Password sign-in": True, "cliqd on vm": True}


def test_a_backup_is_restored_and_migrated(sample, tmp_path):
    shutil.unpack_archive(sample / "backup.tar.gz", tmp_path / "backup")
    key = (sample / "hub" / "encryption.key").read_text().strip()
    hub = LocalHub(tmp_path / "hub", env={"HUB_ENCRYPTION_KEYS": key})
    restored = hub.manage("restore", str(tmp_path / "backup"))
    assert restored.returncode == 0, restored.stderr

    with closing(sqlite3.connect(tmp_path / "hub" / "hub.sqlite3")) as db:
        states = db.execute("SELECT state FROM runs_run ORDER BY created_at").fetchall()
        own = "SELECT rules_version FROM catalog_teamversion WHERE published_by != 'the Hub'"
        assert db.execute(own).fetchall() == [(1 if sample == FIRST else 2,)] * 2
    assert states == [("awaiting_input",), ("queued",)]


def test_a_plan_loses_nothing(sample):
    stored = json.loads((sample / "plan.json").read_text())
    written = json.loads(json.dumps(write_plan(read_plan(stored))))

    assert list(differences(stored, written, "plan")) == []


def test_a_plan_of_the_first_release_is_migrated():
    stored = json.loads((FIRST / "plan.json").read_text())
    written = json.loads(json.dumps(write_plan(read_plan(stored))))

    assert (written.pop("format"), written.pop("features")) == (FORMAT, [])
    for team in (written["root"], *written["teams"].values()):
        assert team.pop("rules_version") == 1
        assert [team.pop(added) for added in ("kept", "checksums", "handoffs")] == [{}] * 3
    assert written == stored  # so that release's daemon can read what this Hub writes


def test_a_journal_is_migrated_once_and_one_from_the_future_is_refused(
    sample, tmp_path, monkeypatch
):
    about = unpack(sample, tmp_path)
    monkeypatch.setenv("CLIQ_HOME", str(tmp_path / "home"))
    for _ in range(2):
        with closing(Journal.open()) as journal:
            assert journal.record(about["waiting_run"]).state == "awaiting_input"
            phases = journal.phases(about["waiting_run"], about["waiting_run"])
            assert phases["approve"].question.kind == "review"

    with closing(sqlite3.connect(tmp_path / "home" / "runs" / "journal.db")) as db:
        assert db.execute("PRAGMA user_version").fetchone() == (migrations.FORMAT,)
        db.execute("PRAGMA user_version = 99")
    with pytest.raises(CliqError, match="format 99, from a newer release"):
        Journal.open()
