from typing import Any

from django.db import migrations, models


def mark_logins(apps: Any, schema_editor: Any) -> None:
    """The first release gave every CLI login one name, and only `cliqd` made personal tokens."""
    tokens = apps.get_model("hub", "Token").objects
    tokens.filter(kind="user", name="Password sign-in").update(from_login=True)
    tokens.filter(kind="realm", user__isnull=False).update(from_login=True)


class Migration(migrations.Migration):
    dependencies = [("hub", "0003_private_realms")]

    operations = [
        migrations.AddField("org", "requires_second_factor", models.BooleanField(default=False)),
        migrations.AddField("user", "generation", models.PositiveIntegerField(default=0)),
        migrations.AddField("token", "from_login", models.BooleanField(default=False)),
        migrations.RunPython(mark_logins, migrations.RunPython.noop),
    ]
