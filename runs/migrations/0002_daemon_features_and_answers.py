import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("runs", "0001_initial"),
    ]

    operations = [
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
    ]
