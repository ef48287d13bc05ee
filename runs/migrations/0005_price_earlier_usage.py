"""What used no model cost nothing. All other usage from before stays unknown."""

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.models import Q


def price_the_unused(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    used = Q(total_llm_calls__gt=0) | Q(total_tokens_in__gt=0) | Q(total_tokens_out__gt=0)
    apps.get_model("runs", "Usage").objects.exclude(used).update(is_priced=True)


class Migration(migrations.Migration):
    replaces = [("runs", "0018_usage_cost")]
    dependencies = [("runs", "0004_costs_insights_and_cortex")]
    operations = [migrations.RunPython(price_the_unused, migrations.RunPython.noop)]
