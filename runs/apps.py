"""The `runs` app."""

from django.apps import AppConfig
from django.db.models.signals import post_delete, pre_delete


class RunsConfig(AppConfig):
    name = "runs"

    def ready(self) -> None:
        from hub.encryption import rotation
        from hub.ops import gauges
        from hub.orgs.models import Realm
        from runs.artifacts.actions import discard_file
        from runs.artifacts.models import Artifact
        from runs.history.privacy import keep_runs_private
        from runs.insights.tallying import retally_realm
        from runs.metrics import GAUGES
        from runs.reports.models import GivenSecret
        from runs.triggers.models import Trigger

        gauges.register(*GAUGES)
        rotation.register("secrets given to runs", rotation.column(GivenSecret, "ciphertext"))
        rotation.register("trigger secrets", rotation.column(Trigger, "encrypted_secret"))
        # A signal, because artifacts also go when their run or their org does.
        post_delete.connect(discard_file, sender=Artifact)
        pre_delete.connect(keep_runs_private, sender=Realm)
        pre_delete.connect(retally_realm, sender=Realm)
