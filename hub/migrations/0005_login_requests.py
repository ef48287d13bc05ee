import uuid

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("hub", "0004_ending_access"),
    ]

    operations = [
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
    ]
