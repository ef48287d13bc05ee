import uuid

import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import hub.common.models
from hub.common.operations import Batch


class Migration(migrations.Migration):
    replaces = [
        ("runs", "0019_draining_and_placement"),
        ("runs", "0020_run_labels"),
        ("runs", "0021_model_prices"),
        ("runs", "0022_run_budgets"),
        ("runs", "0023_steps"),
        ("runs", "0024_insights"),
        ("runs", "0025_cortex"),
    ]

    dependencies = [
        ("hub", "0004_budgets"),
        ("hub", "__first__"),
        ("runs", "0003_fill_earlier_runs"),
    ]

    operations = [
        Batch(
            migrations.AddField(
                model_name="modelusage",
                name="is_priced",
                field=models.BooleanField(default=False),
            ),
            migrations.AddField(
                model_name="modelusage",
                name="known_cost_usd",
                field=models.DecimalField(decimal_places=10, default=0, max_digits=24),
            ),
            migrations.AddField(
                model_name="usage",
                name="is_priced",
                field=models.BooleanField(default=False),
            ),
            migrations.AddField(
                model_name="usage",
                name="known_cost_usd",
                field=models.DecimalField(decimal_places=10, default=0, max_digits=24),
            ),
            migrations.AddField(
                model_name="daemon",
                name="drained_at",
                field=models.DateTimeField(null=True),
            ),
            migrations.AddField(
                model_name="daemon",
                name="labels",
                field=models.JSONField(default=list),
            ),
            migrations.AddField(
                model_name="run",
                name="concurrency",
                field=models.JSONField(null=True),
            ),
            migrations.AddField(
                model_name="run",
                name="runs_on",
                field=models.JSONField(null=True),
            ),
            migrations.AddField(
                model_name="run",
                name="limits",
                field=models.JSONField(db_default={}, default=dict),
            ),
            migrations.AddField(
                model_name="logline",
                name="step",
                field=models.CharField(max_length=255, null=True),
            ),
            migrations.AddField(
                model_name="run",
                name="needs_tally",
                field=models.BooleanField(db_default=True, default=True),
            ),
            migrations.AddIndex(
                model_name="run",
                index=models.Index(
                    fields=["org", "started_by", "-created_at", "-id"], name="runs_of_person"
                ),
            ),
            migrations.AddIndex(
                model_name="run",
                index=models.Index(
                    fields=["org", "trigger_name", "-created_at", "-id"],
                    name="runs_of_trigger_name",
                ),
            ),
            migrations.AddIndex(
                model_name="run",
                index=models.Index(
                    condition=models.Q(("needs_tally", True), ("root", None)),
                    fields=["org", "root", "-created_at"],
                    name="runs_to_tally",
                ),
            ),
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
                    (
                        "input_per_mtok",
                        hub.common.models.DollarsField(decimal_places=6, max_digits=16),
                    ),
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
            migrations.CreateModel(
                name="Step",
                fields=[
                    (
                        "id",
                        models.BigAutoField(
                            auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                        ),
                    ),
                    (
                        "known_cost_usd",
                        models.DecimalField(decimal_places=10, default=0, max_digits=24),
                    ),
                    ("is_priced", models.BooleanField(default=False)),
                    ("phase", models.CharField(max_length=255)),
                    ("attempt", models.PositiveIntegerField()),
                    ("key", models.CharField(max_length=255)),
                    ("parent_key", models.CharField(blank=True, max_length=255)),
                    ("depth", models.PositiveSmallIntegerField(default=0)),
                    ("kind", models.CharField(blank=True, max_length=32)),
                    ("name", models.CharField(max_length=255)),
                    (
                        "status",
                        models.CharField(
                            choices=[
                                ("running", "Running"),
                                ("done", "Done"),
                                ("failed", "Failed"),
                                ("skipped", "Skipped"),
                                ("waiting", "Waiting"),
                            ],
                            max_length=16,
                        ),
                    ),
                    ("error", models.TextField(blank=True)),
                    ("started_at", models.DateTimeField()),
                    ("completed_at", models.DateTimeField(null=True)),
                    ("tokens_in", models.PositiveBigIntegerField(default=0)),
                    ("tokens_out", models.PositiveBigIntegerField(default=0)),
                    ("llm_calls", models.PositiveBigIntegerField(default=0)),
                    ("tail", models.TextField(blank=True)),
                    (
                        "run",
                        models.ForeignKey(
                            db_index=False,
                            on_delete=django.db.models.deletion.CASCADE,
                            related_name="steps",
                            to="runs.run",
                        ),
                    ),
                ],
                options={
                    "constraints": [
                        models.UniqueConstraint(
                            fields=("run", "phase", "attempt", "key"), name="step_unique"
                        )
                    ],
                },
            ),
            migrations.CreateModel(
                name="Contribution",
                fields=[
                    (
                        "id",
                        models.BigAutoField(
                            auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                        ),
                    ),
                    ("facts_json", models.TextField()),
                    (
                        "org",
                        models.ForeignKey(
                            db_index=False,
                            on_delete=django.db.models.deletion.CASCADE,
                            related_name="+",
                            to="hub.org",
                        ),
                    ),
                    (
                        "run",
                        models.OneToOneField(
                            null=True,
                            on_delete=django.db.models.deletion.SET_NULL,
                            related_name="+",
                            to="runs.run",
                        ),
                    ),
                ],
            ),
            migrations.CreateModel(
                name="Tally",
                fields=[
                    (
                        "id",
                        models.BigAutoField(
                            auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                        ),
                    ),
                    (
                        "kind",
                        models.CharField(
                            choices=[
                                ("all", "All"),
                                ("team", "Team"),
                                ("person", "Person"),
                                ("trigger", "Trigger"),
                                ("model", "Model"),
                                ("agent", "Agent"),
                                ("agent_version", "Agent Version"),
                                ("phase", "Phase"),
                            ],
                            max_length=16,
                        ),
                    ),
                    ("span", models.PositiveSmallIntegerField()),
                    ("first_day", models.IntegerField()),
                    ("key", models.CharField(blank=True, max_length=255)),
                    ("detail", models.CharField(blank=True, max_length=255)),
                    ("realm", models.CharField(blank=True, max_length=36)),
                    ("runs", models.BigIntegerField()),
                    ("completed", models.BigIntegerField()),
                    ("failed", models.BigIntegerField()),
                    ("cancelled", models.BigIntegerField()),
                    ("in_progress", models.BigIntegerField()),
                    ("retried", models.BigIntegerField()),
                    ("timed", models.BigIntegerField()),
                    ("queued_ms", models.BigIntegerField()),
                    ("waiting_ms", models.BigIntegerField()),
                    ("tokens_in", models.BigIntegerField()),
                    ("tokens_out", models.BigIntegerField()),
                    ("cost_units", models.BigIntegerField()),
                    ("unpriced", models.BigIntegerField()),
                    ("histogram", models.BinaryField()),
                    ("exact_times", models.BinaryField(null=True)),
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
                    "verbose_name_plural": "tallies",
                    "constraints": [
                        models.UniqueConstraint(
                            fields=("org", "kind", "span", "first_day", "key", "detail", "realm"),
                            name="tally_unique",
                        )
                    ],
                },
            ),
            migrations.CreateModel(
                name="Entity",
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
                    ("name", models.CharField(max_length=200)),
                    ("key", models.CharField(max_length=32)),
                    ("data_json", models.TextField()),
                    ("written_at", models.DateTimeField(default=django.utils.timezone.now)),
                    ("written_by", models.TextField()),
                    ("phase", models.TextField(blank=True)),
                    (
                        "realm",
                        models.ForeignKey(
                            db_index=False,
                            on_delete=django.db.models.deletion.CASCADE,
                            related_name="entities",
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
                    "verbose_name_plural": "entities",
                },
            ),
            migrations.CreateModel(
                name="EntityTerm",
                fields=[
                    (
                        "id",
                        models.BigAutoField(
                            auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                        ),
                    ),
                    ("digest", models.CharField(max_length=32)),
                    (
                        "entity",
                        models.ForeignKey(
                            on_delete=django.db.models.deletion.CASCADE,
                            related_name="terms",
                            to="runs.entity",
                        ),
                    ),
                ],
            ),
            migrations.CreateModel(
                name="EntityWrite",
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
                    ("digest", models.CharField(max_length=32)),
                    ("entity_id", models.UUIDField()),
                    (
                        "realm",
                        models.ForeignKey(
                            db_index=False,
                            on_delete=django.db.models.deletion.CASCADE,
                            related_name="+",
                            to="hub.realm",
                        ),
                    ),
                    (
                        "run",
                        models.ForeignKey(
                            null=True,
                            on_delete=django.db.models.deletion.CASCADE,
                            related_name="+",
                            to="runs.run",
                        ),
                    ),
                ],
            ),
            migrations.AddIndex(
                model_name="entity",
                index=models.Index(fields=["realm", "created_at", "id"], name="entity_by_age"),
            ),
            migrations.AddIndex(
                model_name="entity",
                index=models.Index(
                    fields=["realm", "name", "created_at", "id"], name="entity_by_name"
                ),
            ),
            migrations.AddIndex(
                model_name="entity",
                index=models.Index(fields=["realm", "written_at", "id"], name="entity_by_write"),
            ),
            migrations.AddConstraint(
                model_name="entity",
                constraint=models.UniqueConstraint(
                    fields=("realm", "key"), name="entity_once_per_key"
                ),
            ),
            migrations.AddConstraint(
                model_name="entityterm",
                constraint=models.UniqueConstraint(fields=("digest", "entity"), name="term_once"),
            ),
            migrations.AddConstraint(
                model_name="entitywrite",
                constraint=models.UniqueConstraint(fields=("realm", "digest"), name="write_once"),
            ),
        )
    ]
