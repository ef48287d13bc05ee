import uuid

import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import hub.common.models


class Migration(migrations.Migration):
    dependencies = [
        ("hub", "0007_monthly_budgets"),
        ("runs", "0020_run_labels"),
    ]

    operations = [
        migrations.CreateModel(
            name="ModelPrice",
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
                    "model",
                    hub.common.models.BytewiseField(
                        max_length=255,
                        validators=[
                            django.core.validators.RegexValidator(
                                "\\A[^*\\x00-\\x1f\\x7f-\\x9f]*\\*?\\Z",
                                "Use printable characters, and `*` only at the end.",
                            )
                        ],
                    ),
                ),
                ("input_per_mtok", hub.common.models.DollarsField(decimal_places=6, max_digits=16)),
                (
                    "output_per_mtok",
                    hub.common.models.DollarsField(decimal_places=6, max_digits=16),
                ),
                (
                    "cache_read_per_mtok",
                    hub.common.models.DollarsField(
                        blank=True, decimal_places=6, max_digits=16, null=True
                    ),
                ),
                (
                    "cache_write_per_mtok",
                    hub.common.models.DollarsField(
                        blank=True, decimal_places=6, max_digits=16, null=True
                    ),
                ),
                (
                    "org",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="prices",
                        to="hub.org",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("org", "model"), name="price_unique")
                ],
            },
        ),
    ]
