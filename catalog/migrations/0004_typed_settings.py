from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("catalog", "0003_team_rules_version")]

    operations = [
        migrations.AddField(
            model_name="agentversion",
            name="has_typed_settings",
            field=models.BooleanField(db_default=False),
        ),
    ]
