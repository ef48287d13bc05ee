"""The replies of `daemons/…`."""

from rest_framework import serializers

from hub.api.serializers import EpochMillis, Reply, StoredJson, TextOrNull


class PairedDaemon(Reply):
    daemon_id = serializers.CharField(source="key")
    name = serializers.CharField()
    hostname = serializers.CharField(allow_blank=True)
    status = serializers.CharField()
    realm_id = serializers.UUIDField()


class DrainReply(Reply):
    is_safe_to_stop = serializers.BooleanField(help_text="Whether no run or test is at work.")
    runs_at_work = serializers.IntegerField()
    tests_at_work = serializers.IntegerField()
    runs_waiting = serializers.IntegerField(help_text="For people. They last through a restart.")
    runs_queued = serializers.IntegerField(help_text="That no other daemon may take.")


class DaemonReply(Reply):
    id = serializers.CharField(source="key")
    name = serializers.CharField()
    hostname = serializers.CharField(allow_blank=True)
    status = serializers.ChoiceField(["online", "offline"])
    last_heartbeat = EpochMillis()
    capacity = serializers.IntegerField()
    load = serializers.IntegerField()
    realm_id = serializers.UUIDField()
    realm_slug = serializers.CharField(source="realm.slug")
    owner_id = serializers.UUIDField(allow_null=True, help_text="Whose it is, if it is personal.")
    version = TextOrNull(help_text="Of its client. The first release's daemons say none.")
    features = serializers.ListField(child=serializers.CharField())
    labels = serializers.ListField(child=serializers.CharField())
    drained_at = EpochMillis(allow_null=True)
    drain = DrainReply(allow_null=True, help_text="What it still has in hand, if it is drained.")
    is_outdated = serializers.BooleanField(help_text="Whether this Hub's client is an upgrade.")
    inventory = StoredJson(source="shown_inventory_json", allow_null=True)
