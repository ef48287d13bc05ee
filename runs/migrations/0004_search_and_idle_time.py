import datetime

from django.conf import settings
from django.db import migrations, models

import hub.common.search


class Migration(migrations.Migration):
    dependencies = [
        ("hub", "0001_initial"),
        ("runs", "0003_redaction"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="run",
            name="runs_newest_first",
        ),
        migrations.AddField(
            model_name="logline",
            name="search_text",
            field=models.TextField(null=True),
        ),
        migrations.AddField(
            model_name="run",
            name="idle_before",
            field=models.DurationField(default=datetime.timedelta),
        ),
        migrations.AddField(
            model_name="run",
            name="idle_since",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="run",
            name="search_text",
            field=hub.common.search.SearchField(default="", of=["name", "team_label"]),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(
                fields=[
                    "org",
                    "-created_at",
                    "-id",
                    "root",
                    "state",
                    "daemon",
                    "team_label",
                    "search_text",
                ],
                name="runs_listed",
            ),
        ),
    ]
