import uuid

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps


def mark_redacted_records(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    records = apps.get_model("runs", "Artifact").objects.using(schema_editor.connection.alias)
    records.filter(content__contains="••••").update(is_redacted=True)


class Migration(migrations.Migration):
    dependencies = [
        ("runs", "0002_daemon_features_and_answers"),
    ]

    operations = [
        migrations.AddField(
            model_name="artifact",
            name="is_redacted",
            field=models.BooleanField(default=False),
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
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="runs.run"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.RunPython(mark_redacted_records, migrations.RunPython.noop),
    ]
