from typing import Any

from django.db import migrations, models
from django.db.models import Q


def price_the_unused(apps: Any, _: Any) -> None:
    """What used no model cost nothing. All other usage from before stays unknown."""
    used = Q(total_llm_calls__gt=0) | Q(total_tokens_in__gt=0) | Q(total_tokens_out__gt=0)
    apps.get_model("runs", "Usage").objects.exclude(used).update(is_priced=True)


class Migration(migrations.Migration):
    dependencies = [
        ("runs", "0017_runs_once_private"),
    ]

    operations = [
        migrations.AddField(
            model_name="modelusage",
            name="is_priced",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="modelusage",
            name="known_cost_usd",
            field=models.DecimalField(decimal_places=10, default=0, max_digits=24),
        ),
        migrations.AddField(
            model_name="usage",
            name="is_priced",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="usage",
            name="known_cost_usd",
            field=models.DecimalField(decimal_places=10, default=0, max_digits=24),
        ),
        migrations.RunPython(price_the_unused, migrations.RunPython.noop),
    ]
