"""The bodies and replies of `daemons/…`."""

from rest_framework import serializers

from catalog.settings.serializers import Texts
from hub.api.serializers import Body, EpochMillis, OrgBody, OwnedId, PagedBody, Reply, StoredJson
from hub.common.lists import BoundedList
from hub.orgs.models import Realm
from runs.daemons.models import Daemon
from runs.reports.fields import ReportedText


class DaemonId(serializers.CharField):
    def __init__(self, *, required: bool = True) -> None:
        super().__init__(max_length=128, required=required)


class OwnedDaemonId(OwnedId):
    """A daemon chooses its own id, so it need not be a UUID."""

    def __init__(self, *, required: bool = True) -> None:
        super().__init__(Daemon, column="key", required=required)

    def to_internal_value(self, data: object) -> str:  # type: ignore[override]
        return str(DaemonId().run_validation(data))


def _names() -> BoundedList:
    return BoundedList(child=ReportedText(255), default=list, max_length=10_000)


class HeldAgent(Body):
    name = ReportedText(128)
    version = ReportedText(128)


class InventoryBody(Body):
    agents = BoundedList(child=HeldAgent(), default=list, max_length=10_000)
    binaries = _names()
    env = _names()
    workspaces = _names()
    settings = Texts(default=dict, help_text="By `agents.<name>.<key>`, with `••••` for a secret.")


class Pairing(Body):
    daemon_id = DaemonId(required=False)
    name = ReportedText(200, required=False)
    hostname = ReportedText(255, required=False)
    capacity = serializers.IntegerField(min_value=0, max_value=1000, default=1)
    inventory = InventoryBody(required=False)


class OwnDaemon(Body):
    daemon_id = DaemonId()


class Heartbeat(OwnDaemon):
    inventory = InventoryBody(required=False)
    run_ids = BoundedList(
        child=serializers.UUIDField(),
        required=False,
        max_length=10_000,
        help_text="The runs that it holds. A running run that is not listed has crashed.",
    )


class DaemonFilter(PagedBody):
    realm_id = OwnedId(Realm, required=False)


class DaemonRef(OrgBody):
    daemon_id = OwnedDaemonId()


class PairedDaemon(Reply):
    daemon_id = serializers.CharField(source="key")
    name = serializers.CharField()
    hostname = serializers.CharField(allow_blank=True)
    status = serializers.CharField()
    realm_id = serializers.UUIDField()


class DaemonReply(Reply):
    id = serializers.CharField(source="key")
    name = serializers.CharField()
    hostname = serializers.CharField(allow_blank=True)
    status = serializers.ChoiceField(["online", "offline"])
    last_heartbeat = EpochMillis()
    capacity = serializers.IntegerField()
    load = serializers.IntegerField()
    realm_id = serializers.UUIDField()
    owner_id = serializers.UUIDField(allow_null=True, help_text="Whose it is, if it is personal.")
    inventory = StoredJson(source="inventory_json", allow_null=True)
