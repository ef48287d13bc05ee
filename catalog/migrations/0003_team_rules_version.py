from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0002_search_index"),
    ]

    operations = [
        migrations.AddField(
            model_name="teamversion",
            name="rules_version",
            field=models.PositiveSmallIntegerField(default=1),
        ),
    ]
