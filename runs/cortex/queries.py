"""Finding entities. The caller has already found the realm through an `Access` or a token."""

from uuid import UUID

from django.db.models import Count, Exists, OuterRef, QuerySet

from cliq.core.cortex import Selector, terms_of, text_of
from hub.access.actors import Access
from hub.common.errors import NotFoundError
from hub.common.search import holding
from hub.orgs.models import Realm
from runs.cortex.models import Entity, EntityTerm

_MOST_PROBED = 500
_MOST_NAMES = 200


def matching(realm: Realm, selector: Selector) -> QuerySet[Entity]:
    """The oldest first. An entity that is replaced keeps its place, so no page repeats it."""
    rows = Entity.objects.order_by("created_at", "id")
    if selector.entity:
        rows = rows.filter(name=selector.entity)
    terms = [EntityTerm.objects.filter(digest=t) for t in terms_of(str(realm.id), selector.fields)]
    if not terms:
        return rows.filter(realm=realm)
    if len(terms) > 1:
        terms.sort(key=lambda having: having[:_MOST_PROBED].count())
    rarest, *others = terms
    # A term is of one realm already. Told the realm too, SQLite would read all of it in order.
    has_others = (Exists(having.filter(entity=OuterRef("id"))) for having in others)
    return rows.filter(*has_others, id__in=rarest.values("entity"))


def mentioning(rows: QuerySet[Entity], text: str) -> QuerySet[Entity]:
    return rows.filter(holding("name", text) | holding("data_json", text_of(text)[1:-1]))


def name_counts(realm: Realm) -> list[tuple[str, int]]:
    counted = Entity.objects.filter(realm=realm.id).values_list("name").annotate(Count("id"))
    return list(counted.order_by("name")[:_MOST_NAMES])


def get_entity(access: Access, id: UUID) -> Entity:
    visible = Entity.objects.filter(access.visible(), realm__org=access.org)
    if found := visible.filter(id=id).select_related("realm").first():
        return found
    raise NotFoundError("Cortex has no such entity.")
