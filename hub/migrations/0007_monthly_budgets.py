import django.db.models.deletion
from django.db import migrations, models

import hub.common.models


class Migration(migrations.Migration):
    dependencies = [
        ("hub", "0006_submissions"),
    ]

    operations = [
        migrations.AddField(
            model_name="realm",
            name="monthly_budget_usd",
            field=hub.common.models.DollarsField(
                blank=True, decimal_places=6, max_digits=16, null=True
            ),
        ),
        migrations.AlterField(
            model_name="delivery",
            name="event_type",
            field=models.CharField(
                choices=[
                    ("run.finished", "A run finishes"),
                    ("review.requested", "A review is requested"),
                    ("realm.budget_warning", "A realm reaches 80% of its monthly budget"),
                    ("webhook.test", "An admin sends a test"),
                ],
                max_length=64,
            ),
        ),
        migrations.CreateModel(
            name="MonthlySpend",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("month", models.DateField()),
                (
                    "known_cost_usd",
                    models.DecimalField(decimal_places=10, default=0, max_digits=24),
                ),
                ("is_priced", models.BooleanField(default=True)),
                ("is_warned", models.BooleanField(default=False)),
                (
                    "realm",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="spending",
                        to="hub.realm",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("realm", "month"), name="spend_unique")
                ],
            },
        ),
    ]
