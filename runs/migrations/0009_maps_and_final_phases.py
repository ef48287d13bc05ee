from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("runs", "0008_attempt_agent_version"),
    ]

    operations = [
        migrations.AddField(
            model_name="run",
            name="is_winding_down",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="run",
            name="item_index",
            field=models.PositiveIntegerField(null=True),
        ),
    ]
