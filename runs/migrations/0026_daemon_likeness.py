import json
from hashlib import sha256

from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def fill_likeness(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    daemons = apps.get_model("runs", "Daemon").objects
    rows = daemons.values_list("id", "features", "labels", "inventory_json", "programs_digest")
    for daemon_id, *abilities in list(rows):
        likeness = sha256(json.dumps(abilities).encode()).hexdigest()
        daemons.filter(id=daemon_id).update(likeness=likeness)


class Migration(migrations.Migration):
    dependencies = [("runs", "0025_cortex")]

    operations = [
        migrations.AddField(
            model_name="daemon",
            name="likeness",
            field=models.CharField(default="", max_length=64),
        ),
        migrations.RunPython(fill_likeness, migrations.RunPython.noop),
    ]
