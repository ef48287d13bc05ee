from django.db import migrations, models

import hub.common.models


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0005_saved_servers"),
    ]

    operations = [
        migrations.CreateModel(
            name="SharedSecret",
            fields=[],
            options={
                "proxy": True,
                "indexes": [],
                "constraints": [],
            },
            bases=("catalog.settingvalue",),
        ),
        migrations.AddField(
            model_name="settingvalue",
            name="expires_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="settingvalue",
            name="expiry_mailed_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="settingvalue",
            name="last_sent_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="settingvalue",
            name="link",
            field=hub.common.models.BytewiseField(db_default="", default="", max_length=128),
        ),
    ]
