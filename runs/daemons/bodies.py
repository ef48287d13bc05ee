"""The request bodies of the `daemons/…` routes that people call."""

from typing import Annotated

from pydantic import Field

from hub.api.bodies import OrgBody, PagedBody
from hub.api.fields import (
    OwnedId,
    Text,
)
from hub.orgs.bodies import RealmId
from runs.daemons.models import Daemon

# A daemon chooses its own id, so it need not be a UUID.
OwnedDaemonId = Annotated[Text, Field(max_length=128), OwnedId(Daemon, column="key")]


class DaemonFilter(PagedBody):
    realm_id: RealmId | None = None
    daemon_id: Annotated[Text, Field(max_length=128)] | None = None


class DaemonRef(OrgBody):
    daemon_id: OwnedDaemonId
