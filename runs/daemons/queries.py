"""Reading daemons."""

from collections import defaultdict
from dataclasses import dataclass
from uuid import UUID

from django.db.models import Count, F, OuterRef, Q, QuerySet, Subquery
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

# All that decides which runs a daemon is fit for, apart from whose it is.
ABILITIES = ("features", "labels", "inventory_json", "programs_digest")
_READINESS = ("capacity", "is_online", "drained_at")
_DISPATCHED = ("key", "name", "owner", "likeness", *_READINESS, *ABILITIES)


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
    """By name, each with its `load`."""
    counts = _using_capacity().filter(daemon=OuterRef("id")).values("daemon")
    load = Subquery(counts.annotate(count=Count("*")).values("count"))
    daemons = daemons.annotate(load=Coalesce(load, 0))  # type: ignore[no-redef]
    return daemons.order_by("name", "id")


def _using_capacity() -> QuerySet[Run]:
    """Waiting and nested runs use none."""
    runs = Run.objects.filter(state__in=[RunState.QUEUED, RunState.RUNNING], root=None)
    return runs.exclude(state=RunState.QUEUED, lease_id=None)


def paired_in(realm: Realm) -> QuerySet[Daemon]:
    """Those whose token has not ended."""
    return Daemon.objects.filter(
        org=realm.org_id, realm=realm, token__in=only_live(realm.tokens.all())
    )


def for_dispatch(daemons: QuerySet[Daemon], *more_fields: str) -> QuerySet[Daemon]:
    """By name, with only what dispatch reads."""
    return _with_load(daemons).only(*_DISPATCHED, *more_fields)


def is_full(realm: Realm) -> Q:
    """It starts from the runs, so an idle daemon costs it nothing."""
    loads = _using_capacity().filter(org=realm.org_id).values("daemon").annotate(load=Count("*"))
    return Q(capacity=0) | Q(id__in=loads.filter(load__gte=F("daemon__capacity")).values("daemon"))


def takes_runs_of(user_id: UUID | None) -> Q:
    return Q(owner=None) | Q(owner=user_id)


def least_loaded(daemons: QuerySet[Daemon], org_id: UUID) -> Daemon | None:
    """Of those with room, the first by name. The search for an idle one stops when it meets one."""
    # With `Exists` and old statistics, PostgreSQL would read every run for each daemon.
    busy = _using_capacity().filter(org=org_id, daemon__isnull=False).values("daemon")
    idle = daemons.filter(~Q(id__in=busy), capacity__gt=0).only(*_DISPATCHED)
    if daemon := idle.order_by("name", "id").first():
        return daemon
    with_room = for_dispatch(daemons).filter(capacity__gt=F("load"))
    return with_room.order_by(F("load"), "name", "id").first()


def machines_in(realm: Realm) -> list[Machine | None]:
    """Of its paired daemons, without repeats. `None` stands for those that sent no inventory."""
    alike = defaultdict[str, list[Programs]](list)
    held = paired_in(realm).values_list("inventory_json", "programs_digest")
    for text, digest in held.distinct():
        alike[text].append(Programs(digest))
    return [Machine(parse_inventory(text), each) if text else None for text, each in alike.items()]


def get_daemon(access: Access, key: str) -> Daemon:
    daemon = daemons_of(access).filter(key=key).select_related("realm", "owner").first()
    if daemon is None:
        raise NotFoundError(f"{access.org.slug} has no such daemon.")
    return daemon


def bound_daemon(token: Token, key: str) -> Daemon:
    assert token.org
    daemon = token.org.daemons.filter(token=token, key=key).first()
    if daemon is None:
        raise NotFoundError("This token has registered no such daemon.")
    return daemon
