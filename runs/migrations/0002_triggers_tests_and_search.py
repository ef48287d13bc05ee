import datetime
import uuid

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import hub.common.search
from hub.common.operations import Batch


class Migration(migrations.Migration):
    replaces = [
        ("runs", "0002_daemon_features_and_answers"),
        ("runs", "0004_search_and_idle_time"),
        ("runs", "0007_triggers"),
        ("runs", "0008_attempt_agent_version"),
        ("runs", "0009_maps_and_final_phases"),
        ("runs", "0010_worktrees"),
        ("runs", "0011_review_evidence"),
        ("runs", "0012_connection_tests"),
        ("runs", "0013_usage_by_model"),
        ("runs", "0014_trigger_once_per"),
        ("runs", "0015_mcp_server_tests"),
        ("runs", "0016_program_lists"),
        ("runs", "0017_runs_once_private"),
    ]

    dependencies = [
        ("catalog", "0003_secrets_servers_and_approvals"),
        ("hub", "0002_access_and_webhook_formats"),
        ("hub", "__first__"),
        ("runs", "0001_initial"),
    ]

    operations = [
        Batch(
            migrations.AddField(
                model_name="command",
                name="answer",
                field=models.JSONField(null=True),
            ),
            migrations.AddField(
                model_name="command",
                name="answered_at",
                field=models.DateTimeField(null=True),
            ),
            migrations.AddField(
                model_name="command",
                name="is_held",
                field=models.BooleanField(default=False),
            ),
            migrations.AddField(
                model_name="command",
                name="status_code",
                field=models.PositiveSmallIntegerField(null=True),
            ),
            migrations.AddField(
                model_name="daemon",
                name="features",
                field=models.JSONField(default=list),
            ),
            migrations.AddField(
                model_name="daemon",
                name="instance_id",
                field=models.UUIDField(null=True),
            ),
            migrations.AddField(
                model_name="daemon",
                name="version",
                field=models.CharField(blank=True, max_length=128),
            ),
            migrations.AddField(
                model_name="run",
                name="workspace_taken_at",
                field=models.DateTimeField(null=True),
            ),
            migrations.AlterField(
                model_name="command",
                name="path",
                field=models.CharField(max_length=64),
            ),
            migrations.AlterField(
                model_name="command",
                name="run",
                field=models.ForeignKey(
                    null=True,
                    on_delete=django.db.models.deletion.CASCADE,
                    related_name="commands",
                    to="runs.run",
                ),
            ),
            migrations.AddIndex(
                model_name="command",
                index=models.Index(
                    condition=models.Q(("answered_at", None)),
                    fields=["daemon", "created_at"],
                    name="commands_unanswered",
                ),
            ),
            migrations.AddField(
                model_name="artifact",
                name="is_redacted",
                field=models.BooleanField(default=False),
            ),
            migrations.RemoveIndex(
                model_name="run",
                name="runs_newest_first",
            ),
            migrations.AddField(
                model_name="logline",
                name="search_text",
                field=models.TextField(null=True),
            ),
            migrations.AddField(
                model_name="run",
                name="idle_before",
                field=models.DurationField(default=datetime.timedelta),
            ),
            migrations.AddField(
                model_name="run",
                name="idle_since",
                field=models.DateTimeField(null=True),
            ),
            migrations.AddField(
                model_name="run",
                name="search_text",
                field=hub.common.search.SearchField(default="", of=["name", "team_label"]),
            ),
            migrations.AddIndex(
                model_name="run",
                index=models.Index(
                    fields=[
                        "org",
                        "-created_at",
                        "-id",
                        "root",
                        "state",
                        "daemon",
                        "team_label",
                        "search_text",
                    ],
                    name="runs_listed",
                ),
            ),
            migrations.AddField(
                model_name="run",
                name="trigger_name",
                field=models.TextField(blank=True, default=""),
            ),
            migrations.CreateModel(
                name="Trigger",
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
                        "kind",
                        models.CharField(
                            choices=[("schedule", "Schedule"), ("webhook", "Webhook")],
                            max_length=16,
                        ),
                    ),
                    ("name", models.CharField(max_length=100)),
                    ("is_enabled", models.BooleanField(default=True)),
                    ("lapse", models.TextField(blank=True)),
                    ("version", models.CharField(blank=True, max_length=128)),
                    ("order", models.JSONField(blank=True, default=dict)),
                    ("made_by", models.TextField()),
                    ("cron", models.CharField(blank=True, max_length=200)),
                    ("timezone", models.CharField(blank=True, max_length=64)),
                    (
                        "overlap",
                        models.CharField(
                            blank=True,
                            choices=[
                                ("skip", "Skip this time"),
                                ("queue", "Queue a run behind it"),
                            ],
                            max_length=16,
                        ),
                    ),
                    ("due_at", models.DateTimeField(blank=True, null=True)),
                    ("match", models.JSONField(blank=True, default=dict)),
                    ("encrypted_secret", models.TextField(blank=True)),
                    (
                        "maker",
                        models.ForeignKey(
                            null=True,
                            on_delete=django.db.models.deletion.SET_NULL,
                            related_name="+",
                            to=settings.AUTH_USER_MODEL,
                        ),
                    ),
                    (
                        "maker_token",
                        models.ForeignKey(
                            null=True,
                            on_delete=django.db.models.deletion.SET_NULL,
                            related_name="+",
                            to="hub.token",
                        ),
                    ),
                    (
                        "org",
                        models.ForeignKey(
                            db_index=False,
                            on_delete=django.db.models.deletion.CASCADE,
                            related_name="triggers",
                            to="hub.org",
                        ),
                    ),
                    (
                        "realm",
                        models.ForeignKey(
                            on_delete=django.db.models.deletion.CASCADE,
                            related_name="triggers",
                            to="hub.realm",
                        ),
                    ),
                    (
                        "team",
                        models.ForeignKey(
                            on_delete=django.db.models.deletion.CASCADE,
                            related_name="triggers",
                            to="catalog.team",
                        ),
                    ),
                ],
            ),
            migrations.AddField(
                model_name="run",
                name="trigger",
                field=models.ForeignKey(
                    db_index=False,
                    null=True,
                    on_delete=django.db.models.deletion.SET_NULL,
                    related_name="runs",
                    to="runs.trigger",
                ),
            ),
            migrations.AddField(
                model_name="attempt",
                name="agent_version",
                field=models.CharField(blank=True, max_length=255),
            ),
            migrations.AddField(
                model_name="run",
                name="is_winding_down",
                field=models.BooleanField(default=False),
            ),
            migrations.AddField(
                model_name="run",
                name="item_index",
                field=models.PositiveIntegerField(null=True),
            ),
            migrations.AddField(
                model_name="run",
                name="ref",
                field=models.CharField(blank=True, default="", max_length=255),
            ),
            migrations.AddField(
                model_name="run",
                name="worktree",
                field=models.BooleanField(default=False),
            ),
            migrations.AddField(
                model_name="review",
                name="allow_self",
                field=models.BooleanField(default=True),
            ),
            migrations.AddField(
                model_name="review",
                name="barred",
                field=models.ForeignKey(
                    null=True,
                    on_delete=django.db.models.deletion.SET_NULL,
                    related_name="+",
                    to=settings.AUTH_USER_MODEL,
                ),
            ),
            migrations.AddField(
                model_name="review",
                name="evidence",
                field=models.JSONField(default=dict),
            ),
            migrations.AddField(
                model_name="review",
                name="has_evidence",
                field=models.BooleanField(default=False),
            ),
            migrations.AddField(
                model_name="command",
                name="stamps",
                field=models.JSONField(default=dict),
            ),
            migrations.AddField(
                model_name="daemon",
                name="programs_digest",
                field=models.CharField(db_default="", default="", max_length=64),
            ),
            migrations.AddField(
                model_name="run",
                name="was_private",
                field=models.BooleanField(db_default=False, default=False),
            ),
            migrations.AddIndex(
                model_name="run",
                index=models.Index(
                    condition=models.Q(("was_private", True)),
                    fields=["org"],
                    name="runs_once_private",
                ),
            ),
            migrations.CreateModel(
                name="GivenSecret",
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
                    ("ciphertext", models.TextField()),
                    (
                        "run",
                        models.ForeignKey(
                            on_delete=django.db.models.deletion.CASCADE,
                            related_name="+",
                            to="runs.run",
                        ),
                    ),
                ],
                options={
                    "abstract": False,
                },
            ),
            migrations.CreateModel(
                name="Firing",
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
                        "cause",
                        models.CharField(
                            choices=[
                                ("schedule", "Schedule"),
                                ("webhook", "Webhook"),
                                ("hand", "Hand"),
                            ],
                            max_length=16,
                        ),
                    ),
                    ("scheduled_for", models.DateTimeField(null=True)),
                    ("delivery_id", models.CharField(blank=True, max_length=200)),
                    ("fired_by", models.TextField(blank=True)),
                    (
                        "state",
                        models.CharField(
                            choices=[
                                ("started", "Started"),
                                ("refused", "Refused"),
                                ("skipped", "Skipped"),
                                ("ignored", "Ignored"),
                            ],
                            max_length=16,
                        ),
                    ),
                    ("reason", models.TextField(blank=True)),
                    ("problems", models.JSONField(default=list)),
                    ("is_mailed", models.BooleanField(default=False)),
                    (
                        "run",
                        models.ForeignKey(
                            null=True,
                            on_delete=django.db.models.deletion.SET_NULL,
                            related_name="+",
                            to="runs.run",
                        ),
                    ),
                    (
                        "trigger",
                        models.ForeignKey(
                            db_index=False,
                            on_delete=django.db.models.deletion.CASCADE,
                            related_name="firings",
                            to="runs.trigger",
                        ),
                    ),
                ],
            ),
            migrations.AddIndex(
                model_name="trigger",
                index=models.Index(fields=["due_at"], name="triggers_due"),
            ),
            migrations.AddConstraint(
                model_name="trigger",
                constraint=models.UniqueConstraint(
                    fields=("org", "team", "name"), name="trigger_name_unique"
                ),
            ),
            migrations.AddIndex(
                model_name="firing",
                index=models.Index(
                    fields=["trigger", "-created_at", "-id"], name="firings_newest_first"
                ),
            ),
            migrations.AddConstraint(
                model_name="firing",
                constraint=models.UniqueConstraint(
                    fields=("trigger", "scheduled_for"), name="fired_once_a_time"
                ),
            ),
            migrations.AddConstraint(
                model_name="firing",
                constraint=models.UniqueConstraint(
                    condition=models.Q(("delivery_id", ""), _negated=True),
                    fields=("trigger", "cause", "delivery_id"),
                    name="fired_once_a_delivery",
                ),
            ),
            migrations.CreateModel(
                name="ConnectionTest",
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
                    ("agent", models.CharField(max_length=128)),
                    (
                        "state",
                        models.CharField(
                            choices=[
                                ("pending", "Pending"),
                                ("passed", "Passed"),
                                ("failed", "Failed"),
                            ],
                            default="pending",
                            max_length=16,
                        ),
                    ),
                    ("message", models.TextField(blank=True)),
                    ("daemon_name", models.CharField(blank=True, max_length=200)),
                    ("instance_id", models.UUIDField(null=True)),
                    ("needs_json", models.TextField(blank=True)),
                    ("hub_stamp", models.CharField(blank=True, max_length=64)),
                    (
                        "command",
                        models.OneToOneField(
                            null=True,
                            on_delete=django.db.models.deletion.SET_NULL,
                            related_name="test",
                            to="runs.command",
                        ),
                    ),
                    (
                        "daemon",
                        models.ForeignKey(
                            null=True,
                            on_delete=django.db.models.deletion.SET_NULL,
                            related_name="+",
                            to="runs.daemon",
                        ),
                    ),
                    (
                        "realm",
                        models.ForeignKey(
                            on_delete=django.db.models.deletion.CASCADE,
                            related_name="connection_tests",
                            to="hub.realm",
                        ),
                    ),
                ],
                options={
                    "indexes": [
                        models.Index(
                            condition=models.Q(("state", "pending")),
                            fields=["realm"],
                            name="tests_pending",
                        )
                    ],
                },
            ),
            migrations.CreateModel(
                name="LastOutcome",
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
                    ("agent", models.CharField(max_length=128)),
                    ("passed", models.BooleanField()),
                    ("message", models.TextField()),
                    ("found_at", models.DateTimeField(default=django.utils.timezone.now)),
                    ("is_from_run", models.BooleanField(default=False)),
                    ("hub_stamp", models.CharField(blank=True, max_length=64)),
                    ("local_stamp", models.CharField(blank=True, max_length=64)),
                    (
                        "daemon",
                        models.ForeignKey(
                            null=True,
                            on_delete=django.db.models.deletion.SET_NULL,
                            related_name="+",
                            to="runs.daemon",
                        ),
                    ),
                    (
                        "realm",
                        models.ForeignKey(
                            db_index=False,
                            on_delete=django.db.models.deletion.CASCADE,
                            related_name="last_outcomes",
                            to="hub.realm",
                        ),
                    ),
                    (
                        "run",
                        models.ForeignKey(
                            null=True,
                            on_delete=django.db.models.deletion.SET_NULL,
                            related_name="+",
                            to="runs.run",
                        ),
                    ),
                ],
                options={
                    "verbose_name": "test result",
                    "constraints": [
                        models.UniqueConstraint(fields=("realm", "agent"), name="outcome_unique")
                    ],
                },
            ),
            migrations.CreateModel(
                name="ModelUsage",
                fields=[
                    (
                        "id",
                        models.BigAutoField(
                            auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                        ),
                    ),
                    ("model", models.CharField(max_length=255)),
                    ("tokens_in", models.PositiveBigIntegerField(default=0)),
                    ("tokens_out", models.PositiveBigIntegerField(default=0)),
                    ("tokens_cache_read", models.PositiveBigIntegerField(default=0)),
                    ("tokens_cache_write", models.PositiveBigIntegerField(default=0)),
                    ("llm_calls", models.PositiveBigIntegerField(default=0)),
                    (
                        "usage",
                        models.ForeignKey(
                            db_index=False,
                            on_delete=django.db.models.deletion.CASCADE,
                            related_name="by_model",
                            to="runs.usage",
                        ),
                    ),
                ],
                options={
                    "ordering": ["model"],
                    "constraints": [
                        models.UniqueConstraint(
                            fields=("usage", "model"), name="model_usage_unique"
                        )
                    ],
                },
            ),
            migrations.AddField(
                model_name="firing",
                name="subject",
                field=models.CharField(blank=True, max_length=64),
            ),
            migrations.AddField(
                model_name="trigger",
                name="once_per",
                field=models.CharField(blank=True, max_length=200),
            ),
            migrations.AddConstraint(
                model_name="firing",
                constraint=models.UniqueConstraint(
                    condition=models.Q(("subject", ""), _negated=True),
                    fields=("trigger", "subject"),
                    name="fired_once_a_subject",
                ),
            ),
            migrations.AddField(
                model_name="connectiontest",
                name="server",
                field=models.CharField(blank=True, max_length=64),
            ),
            migrations.AddField(
                model_name="connectiontest",
                name="tools",
                field=models.JSONField(default=list),
            ),
            migrations.CreateModel(
                name="ServerOutcome",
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
                    ("agent", models.CharField(max_length=128)),
                    ("server", models.CharField(max_length=64)),
                    ("passed", models.BooleanField()),
                    ("message", models.TextField()),
                    ("tools", models.JSONField(default=list)),
                    ("found_at", models.DateTimeField(default=django.utils.timezone.now)),
                    ("hub_stamp", models.CharField(blank=True, max_length=64)),
                    ("local_stamp", models.CharField(blank=True, max_length=64)),
                    (
                        "daemon",
                        models.ForeignKey(
                            null=True,
                            on_delete=django.db.models.deletion.SET_NULL,
                            related_name="+",
                            to="runs.daemon",
                        ),
                    ),
                    (
                        "realm",
                        models.ForeignKey(
                            db_index=False,
                            on_delete=django.db.models.deletion.CASCADE,
                            related_name="server_outcomes",
                            to="hub.realm",
                        ),
                    ),
                ],
                options={
                    "verbose_name": "MCP test result",
                    "constraints": [
                        models.UniqueConstraint(
                            fields=("realm", "agent", "server"), name="mcp_outcome_unique"
                        )
                    ],
                },
            ),
            migrations.CreateModel(
                name="ProgramList",
                fields=[
                    (
                        "daemon",
                        models.OneToOneField(
                            on_delete=django.db.models.deletion.CASCADE,
                            primary_key=True,
                            related_name="+",
                            serialize=False,
                            to="runs.daemon",
                        ),
                    ),
                    ("digest", models.CharField(max_length=64)),
                    ("names", models.TextField()),
                ],
                options={
                    "indexes": [models.Index(fields=["digest"], name="programs_by_digest")],
                },
            ),
            migrations.AddIndex(
                model_name="run",
                index=models.Index(
                    condition=models.Q(("trigger__isnull", False)),
                    fields=["trigger", "state"],
                    name="runs_of_trigger",
                ),
            ),
        )
    ]
