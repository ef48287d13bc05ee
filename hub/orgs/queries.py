"""Reading orgs and realms."""

from collections.abc import Iterable
from uuid import UUID

from django.db.models import Count, Prefetch, QuerySet

from hub.access.actors import Access
from hub.accounts.models import User
from hub.common.errors import NotFoundError
from hub.members.queries import members_of
from hub.orgs.models import Membership, Org, Realm, Role
from hub.tokens.models import Token


def realms_of(access: Access) -> QuerySet[Realm]:
    """Those that are not hidden from the reader."""
    return access.org.realms.filter(access.visible("id")).order_by("slug")


def realms_with_members(access: Access) -> QuerySet[Realm]:
    members = Prefetch("members", members_of(access.org))
    return realms_of(access).prefetch_related(members, "service_tokens")


def realms_open_to(access: Access) -> list[Realm]:
    return [realm for realm in realms_with_members(access) if access.may_use(realm)]


def get_realm(access: Access, *, id: UUID | None = None, slug: str | None = None) -> Realm:
    """The realm with this id or slug, or with neither, the default one."""
    wanted = {"id": id} if id else {"slug": slug} if slug else {"is_default": True}
    realm = realms_of(access).filter(**wanted).first()
    if realm is None:
        hint = "" if id or slug else " Name one that you may use."
        raise NotFoundError(f"{access.org.slug} has no such realm.{hint}")
    return realm


def optional_realm(
    access: Access, *, id: UUID | None = None, slug: str | None = None
) -> Realm | None:
    """The realm with this id or slug. With neither, the whole org is meant."""
    return get_realm(access, id=id, slug=slug) if id or slug else None


def first_realm(access: Access) -> Realm:
    """What a page shows until a realm is chosen: the default one, unless that is hidden.

    If all are hidden it is an empty one, which is not saved, and so has only the org's values.
    """
    return realms_of(access).order_by("-is_default", "slug").first() or Realm(org=access.org)


def insiders_of(org: Org, realm: Realm | None) -> QuerySet[Membership]:
    """The members from whom the realm is not hidden."""
    return admitted_to(org, realm if realm and realm.is_private else None)


def admitted_to(org: Org, realm: Realm | None) -> QuerySet[Membership]:
    """The members whom the realm's restriction, if it has one, lets in."""
    if realm is None or not realm.is_restricted:
        return org.memberships.all()
    return admins_of(org) | org.memberships.filter(id__in=realm.members.values("id"))


def admins_of(org: Org) -> QuerySet[Membership]:
    """With its owners."""
    return org.memberships.filter(role__in=[r for r in Role if r.is_at_least(Role.ADMIN)])


def admin_users(org: Org) -> QuerySet[User]:
    return User.objects.filter(memberships__in=admins_of(org))


def service_tokens_of(org: Org) -> QuerySet[Token]:
    """Those that a realm can name."""
    return org.tokens.filter(kind=Token.Kind.SERVICE, revoked_at=None).order_by("name", "id")


def default_realms(accesses: Iterable[Access]) -> dict[UUID, Realm]:
    """By org id, without those that are hidden."""
    by_org = {access.org.id: access for access in accesses}
    return {
        realm.org_id: realm
        for realm in Realm.objects.filter(org__in=by_org, is_default=True)
        if not realm.is_private or by_org[realm.org_id].may_use(realm)
    }


def member_counts(orgs: Iterable[Org]) -> dict[UUID, int]:
    """By org id."""
    return dict(Membership.objects.filter(org__in=orgs).values_list("org").annotate(Count("id")))
