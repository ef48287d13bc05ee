"""The rights with which a trigger acts."""

from hub.access.actors import Access, Actor
from hub.access.permissions import Permission
from hub.orgs.models import Role
from runs.triggers.models import Trigger


def access_of(trigger: Trigger) -> Access | None:
    """Its maker's, as it stands now. The trigger must come from `queries.with_makers`."""
    token = trigger.maker_token
    role = token.role if token else trigger.maker_role
    return Access(Actor(trigger.maker, token), trigger.org, Role(role)) if role else None


def lapse_of(trigger: Trigger) -> str:
    """Why it is paused, if it is, even where no sweep has noted that yet."""
    if trigger.lapse:
        return trigger.lapse
    access, token = access_of(trigger), trigger.maker_token
    if access is None:
        fact = f"is no longer in {trigger.org}"
    elif token and (token.revoked_at or token.is_expired):
        fact = "was revoked" if token.revoked_at else "has expired"
    elif trigger.maker and not trigger.maker.is_active:
        fact = "was deactivated"
    elif not access.has(Permission.RUN_TEAMS):
        fact = f"is now a {access.role}, and may not run teams"
    elif not access.may_use(trigger.realm):
        fact = f"may no longer use the realm `{trigger.realm}`"
    else:
        return ""
    return f"Its maker, {trigger.made_by}, {fact}."
