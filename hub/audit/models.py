"""An audit event: one write, by whom and to what. It names keys, and never holds values."""

from itertools import groupby

from django.db import models

from hub.accounts.models import User
from hub.common.models import Row
from hub.orgs.models import Org


class AuditAction(models.TextChoices):
    """A label stands between the actor and the target. `sentences` has the special cases."""

    ORG_CREATE = "org.create", "created the org"
    ORG_UPDATE = "org.update", "changed the org"
    ORG_REQUIRE_FACTOR = "org.require_second_factor", "required a second factor in the org"
    ORG_WAIVE_FACTOR = "org.waive_second_factor", "made a second factor optional in the org"
    ORG_DELETE = "org.delete", "deleted the org"
    MEMBER_JOIN = "member.join", "joined as"
    MEMBER_UPDATE = "member.update", "changed the role of"
    MEMBER_REMOVE = "member.remove", "removed the member"
    MEMBER_LEAVE = "member.leave", "left the org"
    INVITATION_CREATE = "invitation.create", "invited"
    INVITATION_REVOKE = "invitation.revoke", "revoked the invitation of"
    ACCOUNT_UPDATE = "account.update", "changed their"
    LOGIN_APPROVE = "login.approve", "approved a CLI login from"
    LOGIN_DENY = "login.deny", "denied a CLI login from"
    ACCOUNT_SIGN_IN = "account.sign_in", "signed in with"
    ACCOUNT_SIGN_OUT = "account.sign_out", "signed out of"
    REALM_CREATE = "realm.create", "created the realm"
    REALM_UPDATE = "realm.update", "changed the realm"
    REALM_DELETE = "realm.delete", "deleted the realm"
    TOKEN_CREATE = "token.create", "created the token"
    TOKEN_REVOKE = "token.revoke", "revoked the token"
    AGENT_REGISTER = "agent.register", "registered the agent"
    AGENT_OVERWRITE = "agent.overwrite", "overwrote the agent"
    AGENT_REMOVE = "agent.remove", "removed the agent"
    AGENT_APPROVE = "agent.approve", "approved the manifest of"
    AGENT_UNAPPROVE = "agent.unapprove", "withdrew the approval of"
    AGENT_TEST = "agent.test", "asked for a test of the settings of"
    SETTINGS_UPDATE = "settings.update", "changed the settings of"
    MCP_ENABLE = "mcp.enable", "enabled an MCP server for"
    MCP_DISABLE = "mcp.disable", "disabled an MCP server for"
    MCP_CONNECT = "mcp.connect", "connected the MCP server at"
    MCP_DISCONNECT = "mcp.disconnect", "disconnected the MCP server at"
    MCP_LAPSE = "mcp.lapse", "lost its grant for the MCP server at"
    SECRET_SET = "secret.set", "stored the shared secret"
    SECRET_EXPIRY = "secret.set_expiry", "changed the expiry date of the shared secret"
    SECRET_MERGE = "secret.merge", "merged equal secrets into the shared secret"
    SECRET_DELETE = "secret.delete", "deleted the shared secret"
    MCP_SAVE = "mcp.save", "saved the MCP server"
    MCP_DELETE = "mcp.delete", "deleted the MCP server"
    MCP_PUBLISH = "mcp.publish", "published the MCP server"
    MCP_UNPUBLISH = "mcp.unpublish", "unpublished the MCP server"
    TEAM_PUBLISH = "team.publish", "published the team"
    TEAM_WITHDRAW = "team.withdraw", "withdrew the team"
    TEAM_DELETE = "team.delete", "deleted the team"
    TEAM_APPROVE = "team.approve", "approved the team"
    TEAM_UNAPPROVE = "team.unapprove", "withdrew the approval of"
    DAEMON_PAIR = "daemon.pair", "paired the daemon"
    DAEMON_DRAIN = "daemon.drain", "drained the daemon"
    DAEMON_RESUME = "daemon.resume", "resumed the daemon"
    DAEMON_REMOVE = "daemon.remove", "removed the daemon"
    RUN_ENQUEUE = "run.enqueue", "queued the run"
    RUN_CANCEL = "run.cancel", "cancelled the run"
    RUN_RESUME = "run.resume", "resumed the run"
    RUN_SUPPLY_INPUTS = "run.supply_inputs", "supplied inputs to the run"
    RUN_IMPORT = "run.import", "imported events of the run"
    RUN_HANDOFF = "a2a.handoff", "reported a handoff in the run"
    REVIEW_DECIDE = "review.decide", "voted in a review of the run"
    TRIGGER_CREATE = "trigger.create", "added the trigger"
    TRIGGER_UPDATE = "trigger.update", "saved the trigger"
    TRIGGER_DELETE = "trigger.delete", "deleted the trigger"
    TRIGGER_FIRE = "trigger.fire", "fired the trigger"
    TRIGGER_PAUSE = "trigger.pause", "paused the trigger"
    CORTEX_WRITE = "cortex.write", "wrote the Cortex entity"
    CORTEX_DELETE = "cortex.delete", "deleted the Cortex entity"
    PRICE_SET = "price.set", "set the price of"
    PRICE_DELETE = "price.delete", "deleted the price of"
    WEBHOOK_CREATE = "webhook.create", "added the webhook"
    WEBHOOK_UPDATE = "webhook.update", "changed the webhook"
    WEBHOOK_DELETE = "webhook.delete", "deleted the webhook"


# Each group, such as `member`, with its actions.
ACTION_GROUPS = {
    group: list(actions)
    for group, actions in groupby(
        sorted(AuditAction.values), lambda action: action.partition(".")[0]
    )
}


# A person's own token opens all of their orgs, and its name is no business of any of them.
PERSONAL_TOKEN = "personal token"
TOKEN_ACTIONS = (AuditAction.TOKEN_CREATE, AuditAction.TOKEN_REVOKE)


class AuditEvent(Row):
    # Without an org, the event is about a person who has none, or an org that is gone.
    org = models.ForeignKey(Org, models.CASCADE, null=True, related_name="+", db_index=False)
    user = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    token_id = models.UUIDField(null=True)
    actor = models.TextField()
    action = models.CharField(max_length=64)
    target = models.TextField()
    details = models.JSONField(default=dict)

    class Meta:
        indexes = [models.Index(fields=["org", "-created_at", "-id"], name="audit_newest_first")]

    def __str__(self) -> str:
        return f"{self.actor} {self.action} {self.shown_target}"

    @property
    def shown_target(self) -> str:
        is_personal = self.action in TOKEN_ACTIONS and self.details.get("type") == "user"
        return PERSONAL_TOKEN if is_personal else self.target

    @property
    def facts(self) -> list[tuple[str, list[object]]]:
        """The details that say something, each as a list."""
        return [
            (name.replace("_", " "), value if isinstance(value, list) else [value])
            for name, value in sorted(self.details.items())
            if value not in (None, "", [], {})
        ]
