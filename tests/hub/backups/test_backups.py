import gzip
import io
import json
import shutil
import tracemalloc
import uuid
from contextlib import contextmanager

import pytest
from django.apps import apps
from django.conf import settings
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command
from django.db import connection, models
from django.utils import timezone

from hub.accounts.models import User
from hub.encryption.cipher import encrypt
from runs.artifacts.models import Artifact
from runs.history.models import LogLine, Run
from tests.support.cast import Api
from tests.support.deployments import download
from tests.support.dispatch import FakeDaemon, enqueue, publish
from tests.support.manifests import manifest
from tests.support.programs import require
from tests.support.servers import at_once
from tools.local_hub import LocalHub, Session
from tools.services import Postgres, postgres_programs

MODELS = [m for m in apps.get_models(include_auto_created=True) if not m._meta.proxy]
AWKWARD = 'tab\t \\N \\. "quotes" é 🙂 \r\n'
EXAMPLES = {
    models.GenericIPAddressField: "2001:db8::1",
    models.BooleanField: True,
    models.CharField: "x",
    models.DateTimeField: timezone.now(),
    models.FloatField: 0.1,
    models.IntegerField: 1,
    models.JSONField: models.Value(None, models.JSONField()),
    models.TextField: AWKWARD,
    models.UUIDField: uuid.uuid4(),
    models.DateField: "2026-12-01",
    models.DecimalField: "1.25",
    models.BinaryField: b"\0\xff",
}


@pytest.fixture
def run(transactional_db, cast):
    """A run with a log, events and a file, all committed."""
    call_command("migrate", verbosity=0)  # the built-ins, which an earlier test may have flushed
    cast.owner.api.data("agents/register", manifest=manifest())
    publish(cast.owner)
    daemon = FakeDaemon(cast.owner, cast.realm)
    enqueue(cast.owner)
    run = daemon.start()
    run.log(AWKWARD)
    run.event("note", {"text": AWKWARD, "numbers": [2**53, 0.1, None]})
    run.artifact_id = run.upload(b"\0\xffbytes").json()["data"]["artifact_id"]
    yield run
    call_command("flush", interactive=False)


def command(*arguments):
    output = io.StringIO()
    call_command(*arguments, stdout=output, stderr=output)
    return output.getvalue()


def wipe():
    command("flush", "--no-input")
    shutil.rmtree(default_storage.location)


def some_row(model):
    """One that is there, or else one that is made up, so that a new model needs nothing here."""
    if row := model._base_manager.first():
        return row
    values = {}
    for field in model._meta.concrete_fields:
        if field.is_relation and not field.null:
            values[field.name] = some_row(field.related_model)
        elif field.name == "ciphertext":
            values[field.name] = encrypt(AWKWARD)
        elif not (field.null or field.has_default() or field.auto_created):
            values[field.name] = next(v for kind, v in EXAMPLES.items() if isinstance(field, kind))
    return model._base_manager.bulk_create([model(**values)])[0]


def rows_in(dump):
    return sorted(json.dumps(json.loads(line), sort_keys=True) for line in dump.splitlines())


@contextmanager
def other_kind_of_database():
    if connection.vendor == "postgresql":
        yield {}
    else:
        require("PostgreSQL", postgres_programs())
        with Postgres() as postgres:
            yield postgres.env


@pytest.mark.slow
def test_every_table_moves_to_the_other_kind_of_database(run, cast, tmp_path):
    Run.objects.update(parent=run.id, root=run.id)  # a cycle
    for model in MODELS:
        some_row(model)
    command("backup", tmp_path / "backup")
    assert set(json.loads((tmp_path / "backup/backup.json").read_text())["rows"]) == {
        model._meta.db_table for model in MODELS
    }

    with other_kind_of_database() as env:
        keys = {"HUB_ENCRYPTION_KEYS": f"{'newer' * 8},{settings.ENCRYPTION_KEYS[0]}"}
        hub = LocalHub(tmp_path / "hub", env=env | keys)
        restored = hub.manage("restore", str(tmp_path / "backup"))
        assert "and 1 artifact files" in restored.stdout, restored.stderr
        dump = ("dumpdata", "--all", "--format=jsonl")
        assert rows_in(hub.manage(*dump).stdout) == rows_in(command(*dump))

        with hub:
            owner = Session(hub.url, cast.owner.token)
            assert download(owner, run.artifact_id).content == b"\0\xffbytes"
            # New attempts, whose ids come from a sequence that starts where the old ones end.
            run_id = owner.data("runs/enqueue", team="ship")["run_id"]
            assert len(owner.data("runs/get_status", run_id=run_id)) == 2


def test_a_backup_is_of_one_moment_and_holds_no_writer_up(run, cast, tmp_path):
    def write_meanwhile(execute, sql, *rest):
        if 'FROM "runs_' in sql:
            at_once(lambda: run.log("meanwhile"))
        return execute(sql, *rest)

    before = command("dumpdata", "runs", "--format=jsonl")
    with connection.execute_wrapper(write_meanwhile):
        command("backup", tmp_path / "backup")
    assert LogLine.objects.filter(message="meanwhile").count() > 5
    wipe()

    command("restore", tmp_path / "backup")

    assert rows_in(command("dumpdata", "runs", "--format=jsonl")) == rows_in(before)
    reply = Api(cast.owner.token).get("artifacts/download", artifact_id=run.artifact_id)
    assert reply.getvalue() == b"\0\xffbytes"
    assert (tmp_path / "backup").stat().st_mode & 0o777 == 0o700


def test_a_large_table_passes_in_little_memory(run, tmp_path):
    lines = (LogLine(run_id=run.id, number=100 + n, message="x" * 10_000) for n in range(3000))
    LogLine.objects.bulk_create(lines, batch_size=100)

    def measure(execute, sql, *rest):
        """From the first sight of the table, since tracing slows all that comes before."""
        if '"runs_logline"' in sql and not tracemalloc.is_tracing():
            tracemalloc.start()
        return execute(sql, *rest)

    for name in ("backup", "restore"):
        with connection.execute_wrapper(measure):
            command(name, tmp_path / "backup")
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert 0 < peak < 15 * 2**20  # half of the table
        assert LogLine.objects.count() > 3000
        User.objects.all().delete()


def test_a_backup_refuses_a_used_folder_and_names_a_lost_file(run, tmp_path):
    Artifact.objects.get().file.delete(save=False)

    assert f"{run.artifact_id} is not in storage" in command("backup", tmp_path)
    with pytest.raises(CommandError, match="is not empty"):
        command("backup", tmp_path)


def test_a_restore_that_cannot_be_whole_says_why_and_leaves_no_rows(run, tmp_path, settings):
    good = tmp_path / "good"
    command("backup", good)
    contents = json.loads((good / "backup.json").read_text())

    def refused(reason, changes):
        copy = shutil.copytree(good, tmp_path / uuid.uuid4().hex)
        for name, content in changes.items():
            (copy / name).unlink() if content is None else (copy / name).write_bytes(content)
        with pytest.raises(CommandError, match=reason):
            command("restore", copy)

    def described(**fields):
        return {"backup.json": json.dumps(contents | fields).encode()}

    refused("has accounts already", {})
    wipe()
    log, file = "tables/runs_logline.jsonl.gz", next(good.glob("artifacts/*/*"))
    no_daemons = {"tables/runs_daemon.jsonl.gz": gzip.compress(b"")}
    refused("not a finished backup", {"backup.json": None})
    refused("is damaged", {"backup.json": b"[]"})
    refused("or a later", described(migrations=[["hub", "9999_future"]]))
    refused("newer than the backup's", described(migrations=contents["migrations"][1:]))
    refused("holds 0 of the backup's 1 files", {file.relative_to(good): None})
    refused("runs_logline", {log: (good / log).read_bytes()[:-9]})
    refused("it has 0 of", {log: gzip.compress(b"")})
    refused("foreign key", no_daemons | described(rows=contents["rows"] | {"runs_daemon": 0}))
    settings.ENCRYPTION_KEYS = ["another key" * 4]
    refused("a key that this Hub does not have", {})
    assert not User.objects.exists()

    command("restore", good, "--without-keys")
    assert Run.objects.count() == 1


def test_a_backup_made_without_the_hubs_key_still_asks_for_that_key(run, cast, tmp_path, settings):
    cast.owner.api.data("secrets/set", name="JIRA_TOKEN", value="Zq4-made-up-81")
    real, stale = settings.ENCRYPTION_KEYS, ["the key before the rotation" * 2]
    assert "open none" not in command("backup", tmp_path / "right")
    settings.ENCRYPTION_KEYS = stale

    assert "open none of the Hub's secrets" in command("backup", tmp_path / "backup")

    wipe()
    with pytest.raises(CommandError, match="a key that this Hub does not have"):
        command("restore", tmp_path / "backup")
    settings.ENCRYPTION_KEYS = real
    assert "Restored" in command("restore", tmp_path / "backup")


def test_a_backup_of_older_tables_is_restored_and_then_migrated(run, tmp_path):
    command("migrate", "sessions", "zero")
    command("backup", tmp_path / "backup")
    User.objects.all().delete()

    command("restore", tmp_path / "backup")

    assert Run.objects.count() == 1
    assert "django_session" in connection.introspection.table_names()
