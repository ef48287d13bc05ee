"""Each attempt has the version of the agent that ran."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("runs", "0007_triggers"),
    ]

    operations = [
        migrations.AddField(
            model_name="attempt",
            name="agent_version",
            field=models.CharField(blank=True, max_length=255),
        ),
    ]
