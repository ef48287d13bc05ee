"""The request bodies of the `daemons/…` routes that people call."""

from typing import Annotated

from pydantic import Field

from hub.api.bodies import OrgBody, PagedBody
from hub.api.fields import (
    OwnedId,
    Text,
    Uuid,
)
from hub.orgs.models import Realm
from runs.daemons.models import Daemon

# A daemon chooses its own id, so it need not be a UUID.
OwnedDaemonId = Annotated[Text, Field(max_length=128), OwnedId(Daemon, column="key")]


class DaemonFilter(PagedBody):
    realm_id: Annotated[Uuid, OwnedId(Realm)] | None = None
    daemon_id: Annotated[Text, Field(max_length=128)] | None = None


class DaemonRef(OrgBody):
    daemon_id: OwnedDaemonId
