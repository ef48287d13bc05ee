import uuid

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0006_shared_secrets"),
        ("hub", "0002_webhook_format_and_pause"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="AuthorizationRequest",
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
                ("state_digest", models.CharField(max_length=64)),
                ("ciphertext", models.TextField()),
                (
                    "org",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="hub.org"
                    ),
                ),
                (
                    "realm",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="hub.realm",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "verbose_name": "unfinished OAuth request",
                "constraints": [
                    models.UniqueConstraint(fields=("state_digest",), name="oauth_state_unique")
                ],
            },
        ),
        migrations.CreateModel(
            name="Grant",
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
                ("url_digest", models.CharField(max_length=64)),
                ("origin", models.TextField()),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("connected", "Connected"),
                            ("lapsed", "Lapsed"),
                            ("disconnected", "Disconnected"),
                        ],
                        max_length=16,
                    ),
                ),
                ("error", models.TextField(blank=True)),
                ("scope", models.TextField(blank=True)),
                ("connected_by", models.TextField()),
                ("connected_at", models.DateTimeField()),
                ("encrypted_client", models.TextField(blank=True)),
                ("encrypted_access_token", models.TextField(blank=True)),
                ("encrypted_refresh_token", models.TextField(blank=True)),
                ("issued_at", models.DateTimeField()),
                ("expires_at", models.DateTimeField(null=True)),
                ("busy_until", models.DateTimeField(default=django.utils.timezone.now)),
                ("revision", models.PositiveIntegerField(default=0)),
                (
                    "org",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="grants",
                        to="hub.org",
                    ),
                ),
                (
                    "realm",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="hub.realm",
                    ),
                ),
            ],
            options={
                "verbose_name": "OAuth grant",
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("realm", None)),
                        fields=("org", "url_digest"),
                        name="org_grant_unique",
                    ),
                    models.UniqueConstraint(
                        fields=("realm", "url_digest"), name="realm_grant_unique"
                    ),
                ],
            },
        ),
    ]
