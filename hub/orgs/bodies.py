"""How a request body names a realm."""

from typing import Annotated

from hub.api.bodies import OrgBody
from hub.api.fields import OwnedId, Uuid
from hub.orgs.models import Realm

RealmId = Annotated[Uuid, OwnedId(Realm)]


class RealmRef(OrgBody):
    realm_id: RealmId
