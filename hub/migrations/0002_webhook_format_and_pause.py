from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("hub", "0001_initial")]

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
    ]
