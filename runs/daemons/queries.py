"""Reading daemons."""

from collections import defaultdict
from dataclasses import dataclass

from django.db.models import Count, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce

from cliq.protocol.inventory import Inventory
from cliq.protocol.states import RunState
from hub.access.actors import Access
from hub.common.errors import NotFoundError
from hub.orgs.models import Realm
from hub.tokens.models import Token
from hub.tokens.queries import only_live
from runs.daemons.models import Daemon, parse_inventory
from runs.daemons.programs import Programs
from runs.history.models import Run


@dataclass(frozen=True)
class Machine:
    """The daemons that have one inventory, and differ at most in their other programs."""

    inventory: Inventory
    programs: list[Programs]


def visible_daemons(access: Access) -> QuerySet[Daemon]:
    return Daemon.objects.filter(access.visible(), org=access.org)


def daemons_of(access: Access) -> QuerySet[Daemon]:
    return _with_load(visible_daemons(access))


def _with_load(daemons: QuerySet[Daemon]) -> QuerySet[Daemon]:
    """By name, each with its `load`. Waiting and nested runs use no capacity."""
    busy = Run.objects.filter(
        daemon=OuterRef("id"), state__in=[RunState.QUEUED, RunState.RUNNING], root=None
    ).exclude(state=RunState.QUEUED, lease_id=None)
    load = Subquery(busy.values("daemon").annotate(count=Count("*")).values("count"))
    daemons = daemons.annotate(load=Coalesce(load, 0))  # type: ignore[no-redef]
    return daemons.order_by("name", "id")


def paired_in(realm: Realm, *more_fields: str) -> QuerySet[Daemon]:
    """Those whose token has not ended, with what dispatch reads: there may be a thousand."""
    daemons = _with_load(
        Daemon.objects.filter(
            org=realm.org_id, realm=realm, token__in=only_live(realm.tokens.all())
        )
    )
    readiness = ("capacity", "is_online", "drained_at")
    abilities = ("features", "labels", "inventory_json", "programs_digest")
    return daemons.only("key", "name", "owner", *readiness, *abilities, *more_fields)


def machines_in(realm: Realm) -> list[Machine | None]:
    """Of its paired daemons, without repeats. `None` stands for those that sent no inventory."""
    daemons = realm.daemons.filter(token__in=only_live(realm.tokens.all()))
    alike = defaultdict[str, list[Programs]](list)
    for text, digest in daemons.values_list("inventory_json", "programs_digest").distinct():
        alike[text].append(Programs(digest))
    return [Machine(parse_inventory(text), each) if text else None for text, each in alike.items()]


def get_daemon(access: Access, key: str) -> Daemon:
    daemon = daemons_of(access).filter(key=key).select_related("realm", "owner").first()
    if daemon is None:
        raise NotFoundError(f"{access.org.slug} has no such daemon.")
    return daemon


def bound_daemon(token: Token, key: str) -> Daemon:
    daemon = Daemon.objects.filter(token=token, key=key).first()
    if daemon is None:
        raise NotFoundError("This token has registered no such daemon.")
    return daemon
