import uuid

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import hub.common.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("hub", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Uptime",
            fields=[
                (
                    "id",
                    models.PositiveSmallIntegerField(default=1, primary_key=True, serialize=False),
                ),
                ("since", models.DateTimeField()),
                ("until", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="Daemon",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("key", hub.common.models.BytewiseField(max_length=128)),
                ("name", hub.common.models.BytewiseField(max_length=200)),
                ("hostname", models.CharField(max_length=255)),
                ("capacity", models.PositiveIntegerField(default=1)),
                ("inventory_json", models.TextField()),
                ("is_online", models.BooleanField(default=True)),
                ("last_heartbeat", models.DateTimeField(default=django.utils.timezone.now)),
                ("listening_until", models.DateTimeField(null=True)),
                (
                    "org",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="daemons",
                        to="hub.org",
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "realm",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="daemons",
                        to="hub.realm",
                    ),
                ),
                (
                    "token",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="daemons",
                        to="hub.token",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="FrozenPlan",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("digest", models.CharField(max_length=64)),
                ("manifest_yaml", models.TextField()),
                ("plan_json", models.TextField()),
                ("needs_json", models.TextField()),
                ("used_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "org",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="hub.org",
                    ),
                ),
            ],
            options={
                "verbose_name": "run plan",
            },
        ),
        migrations.CreateModel(
            name="Run",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                (
                    "origin",
                    models.CharField(
                        choices=[("hub", "Hub"), ("cli", "Cli"), ("import", "Import")],
                        default="hub",
                        max_length=16,
                    ),
                ),
                ("name", models.CharField(max_length=255)),
                ("started_by", models.TextField()),
                ("tx_id", models.CharField(blank=True, max_length=200)),
                ("team_id", models.UUIDField(null=True)),
                ("team_label", models.CharField(max_length=255)),
                ("team_version", models.CharField(blank=True, max_length=255)),
                ("inputs", models.JSONField(default=dict)),
                ("requirement", models.TextField(blank=True)),
                ("workspace", models.CharField(blank=True, max_length=255)),
                ("priority", models.IntegerField(default=0)),
                ("parent_phase", models.CharField(blank=True, max_length=255)),
                ("lease_id", models.UUIDField(null=True)),
                ("leased_at", models.DateTimeField(null=True)),
                ("resume_from", models.CharField(blank=True, max_length=255)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("awaiting_input", "Awaiting Input"),
                            ("completed", "Completed"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                            ("crashed", "Crashed"),
                        ],
                        default="queued",
                        max_length=16,
                    ),
                ),
                ("is_lost", models.BooleanField(default=False)),
                ("error", models.TextField(blank=True)),
                ("current_phase", models.CharField(blank=True, max_length=255)),
                ("started_at", models.DateTimeField(null=True)),
                ("completed_at", models.DateTimeField(null=True)),
                ("last_number", models.PositiveBigIntegerField(default=0)),
                ("log_bytes", models.PositiveBigIntegerField(default=0)),
                ("log_is_cut", models.BooleanField(default=False)),
                (
                    "bound_to",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="runs.daemon",
                    ),
                ),
                (
                    "daemon",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="runs",
                        to="runs.daemon",
                    ),
                ),
                ("holders", models.ManyToManyField(related_name="+", to="runs.daemon")),
                (
                    "org",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="runs",
                        to="hub.org",
                    ),
                ),
                (
                    "parent",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="children",
                        to="runs.run",
                    ),
                ),
                (
                    "plan",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="runs",
                        to="runs.frozenplan",
                    ),
                ),
                (
                    "realm",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="runs",
                        to="hub.realm",
                    ),
                ),
                (
                    "root",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="descendants",
                        to="runs.run",
                    ),
                ),
                (
                    "starter",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Review",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("phase", models.CharField(blank=True, max_length=255)),
                ("payload", models.JSONField()),
                ("route_targets", models.JSONField(default=list)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("pending", "Pending"),
                            ("decided", "Decided"),
                            ("expired", "Expired"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="pending",
                        max_length=16,
                    ),
                ),
                ("verdict", models.JSONField(null=True)),
                ("decided_at", models.DateTimeField(null=True)),
                ("expires_at", models.DateTimeField(null=True)),
                ("on_timeout", models.CharField(blank=True, max_length=16)),
                ("remind_every", models.DurationField(null=True)),
                ("remind_at", models.DateTimeField(null=True)),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="reviews",
                        to="runs.run",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Receipt",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "run",
                        "route",
                        "tx_id",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("route", models.CharField(max_length=32)),
                ("tx_id", models.CharField(max_length=200)),
                ("reply", models.JSONField(null=True)),
                (
                    "run",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="receipts",
                        to="runs.run",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="LogLine",
            fields=[
                ("number", models.PositiveBigIntegerField()),
                ("phase", models.CharField(blank=True, max_length=255)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "run",
                        "number",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("attempt", models.PositiveIntegerField(null=True)),
                ("level", models.CharField(default="info", max_length=16)),
                ("message", models.TextField()),
                (
                    "run",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, to="runs.run"
                    ),
                ),
            ],
            options={
                "default_related_name": "log_lines",
            },
        ),
        migrations.CreateModel(
            name="Event",
            fields=[
                ("number", models.PositiveBigIntegerField()),
                ("phase", models.CharField(blank=True, max_length=255)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "run",
                        "number",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("event_type", models.CharField(max_length=255)),
                ("agent", models.CharField(blank=True, max_length=255)),
                ("payload", models.JSONField(default=dict)),
                (
                    "run",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, to="runs.run"
                    ),
                ),
            ],
            options={
                "default_related_name": "events",
            },
        ),
        migrations.CreateModel(
            name="Command",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                (
                    "path",
                    models.CharField(
                        choices=[
                            ("/v1/execute", "Execute"),
                            ("/v1/resume", "Resume"),
                            ("/v1/cancel", "Cancel"),
                            ("/v1/runs/supply_inputs", "Supply Inputs"),
                            ("/v1/hug/inbox", "Verdict"),
                        ],
                        max_length=64,
                    ),
                ),
                ("body", models.JSONField(default=dict)),
                ("delivery_count", models.PositiveIntegerField(default=0)),
                (
                    "daemon",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="commands",
                        to="runs.daemon",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="commands",
                        to="runs.run",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Attempt",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("phase", models.CharField(max_length=255)),
                ("number", models.PositiveIntegerField(default=1)),
                ("sequence", models.PositiveIntegerField()),
                ("agent", models.CharField(blank=True, max_length=255)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("pending", "Pending"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                            ("skipped", "Skipped"),
                        ],
                        default="pending",
                        max_length=16,
                    ),
                ),
                ("exit_code", models.IntegerField(null=True)),
                ("error", models.TextField(blank=True)),
                ("started_at", models.DateTimeField(null=True)),
                ("completed_at", models.DateTimeField(null=True)),
                (
                    "run",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="attempts",
                        to="runs.run",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Artifact",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("phase", models.CharField(max_length=255)),
                ("attempt", models.PositiveIntegerField()),
                (
                    "source",
                    models.CharField(
                        choices=[("file", "File"), ("record", "Record")], max_length=8
                    ),
                ),
                ("kind", models.CharField(max_length=255)),
                ("name", models.CharField(max_length=255)),
                ("description", models.TextField(blank=True)),
                ("mime_type", models.CharField(max_length=255)),
                ("size_bytes", models.PositiveBigIntegerField()),
                ("sha256", models.CharField(max_length=64)),
                ("preview", models.TextField(blank=True)),
                ("content", models.TextField(blank=True)),
                ("file", models.FileField(blank=True, max_length=200, upload_to="")),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="artifacts",
                        to="runs.run",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Seat",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("requirement", models.PositiveIntegerField()),
                (
                    "role",
                    models.CharField(
                        choices=[
                            ("member", "Member"),
                            ("operator", "Operator"),
                            ("admin", "Admin"),
                            ("owner", "Owner"),
                        ],
                        default="admin",
                        max_length=16,
                    ),
                ),
                ("is_met", models.BooleanField(default=False)),
                (
                    "member",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="hub.membership",
                    ),
                ),
                (
                    "review",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="seats",
                        to="runs.review",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Usage",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("phase", models.CharField(blank=True, max_length=255)),
                ("attempt", models.PositiveIntegerField(default=0)),
                ("total_tokens_in", models.PositiveBigIntegerField(null=True)),
                ("total_tokens_out", models.PositiveBigIntegerField(null=True)),
                ("total_duration_ms", models.PositiveBigIntegerField(null=True)),
                ("total_llm_calls", models.PositiveBigIntegerField(null=True)),
                (
                    "run",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="usage",
                        to="runs.run",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Vote",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("by", models.TextField()),
                ("action", models.TextField()),
                ("comment", models.TextField(blank=True)),
                (
                    "review",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="votes",
                        to="runs.review",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.AddIndex(
            model_name="daemon",
            index=models.Index(fields=["org", "name"], name="daemons_of_org"),
        ),
        migrations.AddConstraint(
            model_name="daemon",
            constraint=models.UniqueConstraint(fields=("key", "org"), name="daemon_key_unique"),
        ),
        migrations.AddConstraint(
            model_name="frozenplan",
            constraint=models.UniqueConstraint(fields=("org", "digest"), name="plan_unique"),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(fields=["org", "-created_at", "-id"], name="runs_newest_first"),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(
                fields=["org", "team_label", "-created_at", "-id"], name="runs_of_team"
            ),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(
                fields=["org", "team_id", "-created_at", "-id"], name="runs_of_team_id"
            ),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(fields=["state", "org", "-created_at", "-id"], name="runs_by_state"),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(fields=["daemon", "state"], name="runs_of_daemon"),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(
                fields=["daemon", "org", "-created_at", "-id"], name="runs_of_daemon_by_age"
            ),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.UniqueConstraint(
                condition=models.Q(("tx_id", ""), _negated=True),
                fields=("org", "tx_id"),
                name="enqueued_once",
            ),
        ),
        migrations.AddIndex(
            model_name="review",
            index=models.Index(fields=["status"], name="reviews_by_status"),
        ),
        migrations.AddConstraint(
            model_name="attempt",
            constraint=models.UniqueConstraint(
                fields=("run", "phase", "number"), name="attempt_unique"
            ),
        ),
        migrations.AddConstraint(
            model_name="artifact",
            constraint=models.UniqueConstraint(
                condition=models.Q(("source", "record")),
                fields=("run", "phase", "attempt", "kind", "name"),
                name="record_unique",
            ),
        ),
        migrations.AddConstraint(
            model_name="artifact",
            constraint=models.UniqueConstraint(
                condition=models.Q(("source", "file")),
                fields=("run", "phase", "name", "sha256"),
                name="file_unique",
            ),
        ),
        migrations.AddConstraint(
            model_name="usage",
            constraint=models.UniqueConstraint(
                fields=("run", "phase", "attempt"), name="usage_unique"
            ),
        ),
    ]
