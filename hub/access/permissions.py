"""What each role may do."""

from enum import Enum

from hub.orgs.models import Role


class Permission(Enum):
    """The least role that has it, and how a refusal words it."""

    READ = Role.MEMBER, "read this"
    REGISTER_AGENTS = Role.OPERATOR, "register or remove agents"
    PUBLISH_TEAMS = Role.OPERATOR, "publish or withdraw teams"
    RUN_TEAMS = Role.OPERATOR, "run teams and steer runs"
    TEST_AGENTS = Role.OPERATOR, "test an agent's settings"
    PAIR_DAEMONS = Role.OPERATOR, "pair daemons"
    SET_REALM_VALUES = Role.OPERATOR, "set a realm's values"
    WRITE_CORTEX = Role.OPERATOR, "write or delete entities in Cortex"
    SET_ORG_VALUES = Role.ADMIN, "set the org's values"
    MANAGE_MCP = Role.ADMIN, "manage MCP servers and their secrets"
    MANAGE_MEMBERS = Role.ADMIN, "manage members and invitations"
    MANAGE_ORG = Role.ADMIN, "change the org"
    READ_AUDIT = Role.ADMIN, "read the audit log"
    MANAGE_REALMS = Role.ADMIN, "manage realms"
    MANAGE_PRICES = Role.ADMIN, "set the org's prices"
    MANAGE_TOKENS = Role.ADMIN, "manage the org's tokens"
    MANAGE_WEBHOOKS = Role.ADMIN, "manage webhooks"
    APPOINT_OWNERS = Role.OWNER, "appoint or remove owners"
    REVOKE_OWNERS_TOKENS = Role.OWNER, "revoke an owner's token"
    DELETE_ORG = Role.OWNER, "delete the org"

    def __init__(self, least_role: Role, description: str) -> None:
        self.least_role = least_role
        self.description = description

    def is_held_by(self, role: Role) -> bool:
        return role.is_at_least(self.least_role)
