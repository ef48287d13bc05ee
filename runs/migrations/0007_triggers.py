"""Triggers, their firings, and the trigger that started a run."""

import uuid

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0003_team_rules_version"),
        ("hub", "0001_initial"),
        ("runs", "0006_fill_workspace_taken_at"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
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
                        choices=[("schedule", "Schedule"), ("webhook", "Webhook")], max_length=16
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
                        choices=[("skip", "Skip this time"), ("queue", "Queue a run behind it")],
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
        migrations.AddIndex(
            model_name="run",
            index=models.Index(
                condition=models.Q(("trigger__isnull", False)),
                fields=["trigger", "state"],
                name="runs_of_trigger",
            ),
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
    ]
