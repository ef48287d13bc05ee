import uuid

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    replaces = [
        ("hub", "0002_webhook_format_and_pause"),
        ("hub", "0003_private_realms"),
        ("hub", "0005_login_requests"),
        ("hub", "0006_submissions"),
    ]

    dependencies = [
        ("hub", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="webhook",
            name="format",
            field=models.CharField(
                choices=[("json", "Signed JSON"), ("slack", "A Slack message")],
                default="json",
                max_length=16,
            ),
        ),
        migrations.AddField(
            model_name="webhook",
            name="paused_until",
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="realm",
            name="is_private",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="realm",
            name="service_tokens",
            field=models.ManyToManyField(related_name="named_in", to="hub.token"),
        ),
        migrations.AddConstraint(
            model_name="realm",
            constraint=models.CheckConstraint(
                condition=models.Q(("is_private", False), ("is_restricted", True), _connector="OR"),
                name="private_realm_is_restricted",
            ),
        ),
        migrations.AddField(
            model_name="org",
            name="requires_second_factor",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="user",
            name="generation",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="token",
            name="from_login",
            field=models.BooleanField(default=False),
        ),
        migrations.CreateModel(
            name="LoginRequest",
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
                ("device_digest", models.CharField(max_length=64)),
                ("user_digest", models.CharField(max_length=64)),
                ("machine", models.CharField(blank=True, max_length=64)),
                ("address", models.TextField()),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("pending", "Pending"),
                            ("approved", "Approved"),
                            ("denied", "Denied"),
                        ],
                        default="pending",
                        max_length=16,
                    ),
                ),
                ("session_auth_hash", models.TextField(blank=True)),
                ("expires_at", models.DateTimeField()),
                ("polled_at", models.DateTimeField(null=True)),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("device_digest",), name="login_device_code_unique"
                    ),
                    models.UniqueConstraint(fields=("user_digest",), name="login_user_code_unique"),
                    models.CheckConstraint(
                        condition=models.Q(
                            models.Q(("state", "approved"), ("user__isnull", False)),
                            models.Q(
                                models.Q(("state", "approved"), _negated=True), ("user", None)
                            ),
                            _connector="OR",
                        ),
                        name="login_approval_has_a_user",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Submission",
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
                ("is_done", models.BooleanField(default=False)),
                ("led_to", models.TextField(blank=True)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("digest",), name="submission_is_made_once")
                ],
            },
        ),
    ]
