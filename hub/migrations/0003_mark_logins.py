"""The first release gave every CLI login one name, and only `cliqd` made personal tokens."""

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def mark_logins(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    tokens = apps.get_model("hub", "Token").objects
    tokens.filter(kind="user", name="Password sign-in").update(from_login=True)
    tokens.filter(kind="realm", user__isnull=False).update(from_login=True)


class Migration(migrations.Migration):
    replaces = [("hub", "0004_ending_access")]
    dependencies = [("hub", "0002_access_and_webhook_formats")]
    operations = [migrations.RunPython(mark_logins, migrations.RunPython.noop)]
