"""When each earlier run last started in its workspace is in its events."""

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.models import OuterRef, Subquery


def fill(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    starts = apps.get_model("runs", "Event").objects.filter(
        run=OuterRef("id"), event_type="run.started"
    )
    last_start = Subquery(starts.order_by("-number").values("created_at")[:1])
    runs = apps.get_model("runs", "Run").objects.exclude(workspace="")
    runs.update(workspace_taken_at=last_start)


class Migration(migrations.Migration):
    dependencies = [("runs", "0005_fill_search_and_idle_time")]
    operations = [migrations.RunPython(fill, migrations.RunPython.noop)]
